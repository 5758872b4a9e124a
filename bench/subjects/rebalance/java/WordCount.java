import java.util.HashMap;
import java.util.Map;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** WordCount NAME LEDGER submits an acked word count, in one worker. "count" has four tasks on two executors. */
public final class WordCount {
  public static void main(String[] args) throws Exception {
    TopologyBuilder builder = new TopologyBuilder();
    builder.setSpout("sentences", new Sentences());
    builder.setBolt("split", new Split()).localOrShuffleGrouping("sentences");
    builder.setBolt("count", new Count(args[1]), 2).setNumTasks(Ledger.TASKS).fieldsGrouping("split", new Fields("word"));
    StormSubmitter.submitTopology(args[0], Map.of("topology.max.spout.pending", 1000), builder.createTopology());
  }

  static final class Sentences extends BaseRichSpout {
    private transient SpoutOutputCollector out;
    private long emitted;

    @Override
    public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
      out = collector;
    }

    @Override
    public void nextTuple() {
      out.emit(new Values("the cow " + emitted % 97 + " jumped over the moon " + emitted % 89), emitted++);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("sentence"));
    }
  }

  static final class Split extends BaseBasicBolt {
    @Override
    public void execute(Tuple tuple, BasicOutputCollector out) {
      for (String word : tuple.getString(0).split(" ")) out.emit(new Values(word));
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
      declarer.declare(new Fields("word"));
    }
  }

  static final class Count extends BaseBasicBolt {
    private final Map<String, Long> counts = new HashMap<>();
    private final String ledgerPath;
    private transient Ledger ledger;

    Count(String ledgerPath) {
      this.ledgerPath = ledgerPath;
    }

    @Override
    public void prepare(Map<String, Object> config, TopologyContext context) {
      long remembered = counts.values().stream().mapToLong(Long::longValue).sum();
      long executor = ProcessHandle.current().pid() << 20 | Thread.currentThread().getId();
      ledger = new Ledger(ledgerPath, context.getThisTaskIndex(), remembered, executor);
    }

    @Override
    public void execute(Tuple tuple, BasicOutputCollector out) {
      counts.merge(tuple.getString(0), 1L, Long::sum);
      ledger.noteTuple();
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
  }
}
