import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** The bolts. Unless tuples are tracked, they neither anchor nor ack. */
abstract class Step extends BaseRichBolt {
  boolean isAcked;
  transient Probe probe;
  private transient OutputCollector out;

  abstract void handle(Tuple input);

  @Override
  public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector collector) {
    out = collector;
    probe = new Probe(config, context);
  }

  @Override
  public void execute(Tuple input) {
    handle(input);
    if (isAcked) out.ack(input);
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(new Fields("id", "text"));
  }

  void emit(Tuple input, String text) {
    Values values = new Values(input.getValue(0), text);
    if (isAcked) out.emit(input, values);
    else out.emit(values);
  }

  static final class Relay extends Step {
    @Override
    void handle(Tuple input) {
      emit(input, input.getString(1));
    }
  }

  static final class Split extends Step {
    @Override
    void handle(Tuple input) {
      for (String word : input.getString(1).split(" ")) emit(input, word);
    }
  }

  static class Sink extends Step {
    @Override
    void handle(Tuple input) {
      int id = input.getInteger(0);
      String text = input.getString(1);
      // Not hashCode, which a string remembers.
      int hash = 0;
      for (int at = 0; at < text.length(); at++) hash = 31 * hash + text.charAt(at);
      if (!isAcked) probe.time(id);
      probe.finish(id, hash);
    }
  }

  static final class Count extends Sink {
    @Override
    void handle(Tuple input) {
      probe.counts.computeIfAbsent(input.getString(1), word -> new int[1])[0]++;
      super.handle(input);
    }
  }
}
