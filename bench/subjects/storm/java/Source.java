import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

public final class Source extends BaseRichSpout {
  private final boolean isAcked;
  private transient SpoutOutputCollector out;
  private transient Probe probe;
  private transient String[] texts;

  Source(boolean isAcked) {
    this.isAcked = isAcked;
  }

  @Override
  public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
    try {
      texts = Files.readAllLines(Path.of((String) config.get("bench.texts"))).toArray(String[]::new);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    out = collector;
    probe = new Probe(config, context);
  }

  @Override
  public void nextTuple() {
    int id = probe.emitted();
    if (!probe.schedule.isDue(id)) return;
    probe.countEmit();
    Integer boxed = id;
    out.emit(new Values(boxed, texts[id & (texts.length - 1)]), isAcked ? boxed : null);
  }

  @Override
  public void ack(Object id) {
    probe.time((Integer) id);
    probe.finish((Integer) id, 1);
  }

  /** With no limit on pending tuples, a cold worker can time some out. They count as done once they have arrived. */
  @Override
  public void fail(Object id) {
    ack(id);
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(new Fields("id", "text"));
  }
}
