import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.task.TopologyContext;

/** The twin of probe.ts. It answers from a thread of its own, which sleeps between questions. */
final class Probe {
  private static final int EMITTED = 32;
  private static final int FINISHED = 33;
  private static final int CHECKSUM = 34;

  final Map<String, int[]> counts = new HashMap<>();
  volatile Schedule schedule = Schedule.flatOut();
  /** Padded, so that no two tasks write to one cache line. Written by the task alone. */
  private final AtomicIntegerArray cells = new AtomicIntegerArray(67);
  private final List<Double> latenciesMs = new ArrayList<>();
  private final String component;
  private final long thread = Thread.currentThread().getId();
  private double firstAtMs;

  Probe(Map<String, Object> config, TopologyContext context) {
    component = context.getThisComponentId();
    Thread answerer = new Thread(() -> answer((String) config.get("bench.socket")));
    answerer.setDaemon(true);
    answerer.start();
  }

  int emitted() {
    return cells.getPlain(EMITTED);
  }

  void countEmit() {
    cells.setRelease(EMITTED, emitted() + 1);
  }

  void time(int id) {
    Schedule current = schedule;
    if (current.isTimed(id)) latenciesMs.add(current.msSinceDue(id));
  }

  /** Last for each tuple: its release hands all the rest to the thread that answers. */
  void finish(int id, int hash) {
    int finished = cells.getPlain(FINISHED);
    if (finished == 0) firstAtMs = Schedule.nowMs();
    cells.setPlain(CHECKSUM, cells.getPlain(CHECKSUM) + hash * (2 * id + 1));
    cells.setRelease(FINISHED, finished + 1);
  }

  private void answer(String path) {
    try (SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
      BufferedReader questions = new BufferedReader(Channels.newReader(socket, StandardCharsets.UTF_8));
      Writer answers = Channels.newWriter(socket, StandardCharsets.UTF_8);
      for (String line; (line = questions.readLine()) != null; answers.flush()) {
        if (line.contains(" ")) schedule = new Schedule(line.split(" "));
        answers.write(JSONValue.toJSONString(report(line.equals("all"))) + "\n");
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private Map<String, Object> report(boolean isFull) {
    Map<String, Object> report = new HashMap<>();
    report.put("finished", cells.get(FINISHED));
    report.put("emitted", cells.get(EMITTED));
    report.put("checksum", cells.get(CHECKSUM));
    report.put("component", component);
    report.put("pid", ProcessHandle.current().pid());
    report.put("thread", thread);
    report.put("firstAtMs", firstAtMs);
    report.put("latenciesMs", isFull ? latenciesMs : List.of());
    List<Object> pairs = new ArrayList<>();
    if (isFull) counts.forEach((word, count) -> pairs.add(List.of(word, count[0])));
    report.put("counts", pairs);
    return report;
  }
}
