import java.util.Map;
import org.apache.storm.StormSubmitter;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** SubmitShell NAME CONFIG_AS_JSON SCRIPT LIBRARIES counts words that Python splits. The twin of topology.ts. */
public final class SubmitShell {
  static final class Split extends ShellBolt implements IRichBolt {
    Split(String script, String libraries) {
      super("python3", script);
      setEnv(Map.of("PYTHONPATH", libraries, "PYTHONUNBUFFERED", ""));
      changeChildCWD(false);
    }

    @Override
    public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector collector) {
      super.prepare(config, context, collector);
      new Probe(config, context);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("id", "text"));
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
      return null;
    }
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    Step count = new Step.Count();
    count.isAcked = true;
    TopologyBuilder builder = new TopologyBuilder();
    builder.setSpout("source", new Source(true));
    builder.setBolt("split", new Split(args[2], args[3])).localOrShuffleGrouping("source");
    builder.setBolt("count", count).fieldsGrouping("split", new Fields("text"));
    Map<String, Object> config = (Map<String, Object>) JSONValue.parseWithException(args[1]);
    StormSubmitter.submitTopology(args[0], config, builder.createTopology());
  }
}
