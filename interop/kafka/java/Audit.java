import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;

/** Checks a proxy's output against the orders that it was given. */
final class Audit {
  record Findings(int expected, int missing, int duplicates, int wrong, int outOfOrder) {}

  private final Cluster cluster;
  private final String input;
  private final boolean[] seen;
  private final int[] latestOfCustomer = new int[Orders.CUSTOMERS];
  private final Map<String, Integer> partitionCounts = new HashMap<>();
  private int duplicates;
  private int wrong;
  private int outOfOrder;

  Audit(Cluster cluster, String input, int count) {
    this.cluster = cluster;
    this.input = input;
    seen = new boolean[count];
  }

  /** With a group, only the orders that it has committed must be there. */
  Findings run(String prefix, String group) throws Exception {
    long[] due = new long[cluster.partitionsOf(List.of(input)).size()];
    if (group == null) Arrays.fill(due, Long.MAX_VALUE);
    else due = cluster.committed(group, input).stream().mapToLong(Long::longValue).toArray();
    List<String> outputs = Orders.outputs(prefix);
    for (var partition : cluster.partitionsOf(outputs)) partitionCounts.merge(partition.topic(), 1, Integer::sum);
    cluster.scan(outputs, record -> check(prefix, record));
    int expected = 0;
    int missing = 0;
    for (int id = 0; id < seen.length; id++) {
      if (due[BuiltInPartitioner.partitionForKey(Orders.key(id), due.length)]-- <= 0) continue;
      expected++;
      if (!seen[id]) missing++;
    }
    return new Findings(expected, missing, duplicates, wrong, outOfOrder);
  }

  private void check(String prefix, ConsumerRecord<byte[], byte[]> record) {
    int id = Orders.idIn(record.value());
    byte[] key = Orders.key(id);
    boolean isRight = Arrays.equals(record.key(), key)
        && Arrays.equals(record.value(), Orders.value(id))
        && record.topic().equals(Orders.output(prefix, id))
        && record.partition() == BuiltInPartitioner.partitionForKey(key, partitionCounts.get(record.topic()));
    if (!isRight) wrong++;
    else if (seen[id]) duplicates++;
    else {
      seen[id] = true;
      if (record.topic().endsWith("-dead")) return;
      int customer = Orders.customer(id);
      if (id < latestOfCustomer[customer]) outOfOrder++;
      latestOfCustomer[customer] = Math.max(id, latestOfCustomer[customer]);
    }
  }
}
