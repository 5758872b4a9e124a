import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The proxy's input. All about an order follows from its id, so an audit needs no copy of it. */
final class Orders {
  static final int CUSTOMERS = 10_007;
  private static final List<String> REGIONS = List.of("eu", "us", "asia");
  private static final int BAD_EVERY = 10_000;

  static int customer(int id) {
    return (int) (id * 7919L % CUSTOMERS);
  }

  static byte[] key(int id) {
    return ("customer-" + customer(id)).getBytes();
  }

  /** About 200 bytes of JSON. A bad order is cut short. */
  static byte[] value(int id) {
    String start = "{\"id\":" + id + ",\"region\":\"" + region(id) + "\",\"customer\":" + customer(id);
    if (isBad(id)) return start.getBytes();
    String items = "[{\"sku\":\"A-" + id % 9973 + "\",\"count\":" + (1 + id % 5) + ",\"cents\":" + (100 + id % 8999)
        + "},{\"sku\":\"B-" + id % 7907 + "\",\"count\":1,\"cents\":" + (250 + id % 4999) + "}]";
    return (start + ",\"currency\":\"EUR\",\"note\":\"Leave it with a neighbour\",\"items\":" + items + "}").getBytes();
  }

  static int idIn(byte[] value) {
    int id = 0;
    for (int at = "{\"id\":".length(); value[at] != ','; at++) id = id * 10 + value[at] - '0';
    return id;
  }

  /** Where it belongs, among the topics whose names begin with `prefix`. */
  static String output(String prefix, int id) {
    return prefix + "-" + (isBad(id) ? "dead" : region(id));
  }

  static List<String> outputs(String prefix) {
    List<String> topics = new ArrayList<>(List.of(prefix + "-dead"));
    for (String region : REGIONS) topics.add(prefix + "-" + region);
    return topics;
  }

  static Object write(Cluster cluster, String topic, int from, int count, double perSecond) throws Exception {
    AtomicReference<Exception> failure = new AtomicReference<>();
    try (var producer = cluster.producer(Map.of("batch.size", 65_536, "linger.ms", 10))) {
      producer.partitionsFor(topic);
      long startNs = System.nanoTime();
      for (int sent = 0; sent < count; sent++) {
        waitUntil(startNs + (long) (sent * 1e9 / perSecond));
        producer.send(record(topic, from + sent), (written, error) -> failure.compareAndSet(null, error));
      }
    }
    if (failure.get() != null) throw failure.get();
    return null;
  }

  /** Sends orders one by one, and gives the milliseconds from each send until it is read from its output. */
  static List<Double> time(Cluster cluster, String topic, int count, double perSecond) throws Exception {
    List<Double> durations = new ArrayList<>();
    try (var producer = cluster.producer(Map.of("linger.ms", 0)); var consumer = cluster.consumer(Map.of())) {
      var partitions = cluster.partitionsOf(outputs(topic));
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      for (int id = 0; id < count; id++) {
        long sentNs = System.nanoTime();
        producer.send(record(topic, id));
        while (consumer.poll(Cluster.POLL).isEmpty()) {
          if (System.nanoTime() - sentNs > 30e9) throw new IllegalStateException("Order " + id + " did not come out");
        }
        durations.add((System.nanoTime() - sentNs) / 1e6);
        waitUntil(sentNs + (long) (1e9 / perSecond));
      }
    }
    return durations;
  }

  private static ProducerRecord<byte[], byte[]> record(String topic, int id) {
    return new ProducerRecord<>(topic, key(id), value(id));
  }

  private static void waitUntil(long dueNs) {
    long leftNs = dueNs - System.nanoTime();
    if (leftNs > 1_000_000) LockSupport.parkNanos(leftNs);
  }

  private static String region(int id) {
    return REGIONS.get(customer(id) % REGIONS.size());
  }

  private static boolean isBad(int id) {
    return id % BAD_EVERY == BAD_EVERY - 1;
  }
}
