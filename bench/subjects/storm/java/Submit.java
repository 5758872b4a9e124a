import java.util.Map;
import org.apache.storm.StormSubmitter;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** Submit NAME CONFIG_AS_JSON BOLT... chains the bolts behind the source. The twin of topology.ts. */
public final class Submit {
  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    Map<String, Object> config = (Map<String, Object>) JSONValue.parseWithException(args[1]);
    boolean isAcked = (Boolean) config.get("bench.acked");
    Map<String, Number> tasks = (Map<String, Number>) config.get("bench.tasks");
    TopologyBuilder builder = new TopologyBuilder();
    String sender = "source";
    builder.setSpout(sender, new Source(isAcked));
    for (int at = 2; at < args.length; sender = args[at++]) {
      Step step = stepNamed(args[at]);
      step.isAcked = isAcked;
      BoltDeclarer bolt = builder.setBolt(args[at], step, tasks.get(args[at]));
      if (step instanceof Step.Count) bolt.fieldsGrouping(sender, new Fields("text"));
      else bolt.localOrShuffleGrouping(sender);
    }
    StormSubmitter.submitTopology(args[0], config, builder.createTopology());
  }

  private static Step stepNamed(String name) {
    return switch (name) {
      case "relay" -> new Step.Relay();
      case "split" -> new Step.Split();
      case "sink" -> new Step.Sink();
      case "count" -> new Step.Count();
      default -> throw new IllegalArgumentException("There is no bolt " + name);
    };
  }
}
