import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;

/** Writes and reads records that a test spells out. In JSON, bytes are Latin-1 text. */
final class Records {
  record Stored(int partition, long offset, long timestamp, String key, String value, List<List<String>> headers) {}

  /** A batch with an `end` is a transaction. Returns each record's partition. */
  static List<Integer> write(Cluster cluster, String topic, JsonNode batches, JsonNode config) throws Exception {
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    try (var producer = cluster.producer(Cluster.settings(config))) {
      if (config.has("transactional.id")) producer.initTransactions();
      for (JsonNode batch : batches) {
        String end = batch.path("end").asText();
        if (!end.isEmpty()) producer.beginTransaction();
        for (JsonNode record : batch.get("records")) sent.add(producer.send(outgoing(topic, record)));
        producer.flush();
        if (end.equals("commit")) producer.commitTransaction();
        if (end.equals("abort")) producer.abortTransaction();
      }
    }
    List<Integer> partitions = new ArrayList<>();
    for (var one : sent) partitions.add(one.get().partition());
    return partitions;
  }

  static List<Stored> read(Cluster cluster, String topic) throws Exception {
    List<Stored> records = new ArrayList<>();
    cluster.scan(List.of(topic), record -> records.add(stored(record)));
    return records;
  }

  /** Joins the group with the client's default protocols, and leaves it once it has read and committed `count`. */
  static List<Stored> readAsMember(Cluster cluster, String topic, String group, int count) {
    List<Stored> records = new ArrayList<>();
    try (var consumer = cluster.consumer(Map.of("group.id", group, "heartbeat.interval.ms", 100))) {
      consumer.subscribe(List.of(topic));
      while (records.size() < count) consumer.poll(Cluster.POLL).forEach(record -> records.add(stored(record)));
    }
    return records;
  }

  private static ProducerRecord<byte[], byte[]> outgoing(String topic, JsonNode record) {
    Integer partition = record.has("partition") ? record.get("partition").asInt() : null;
    Long timestamp = record.has("timestamp") ? record.get("timestamp").asLong() : null;
    var outgoing =
        new ProducerRecord<>(topic, partition, timestamp, bytes(record.path("key")), bytes(record.path("value")));
    for (JsonNode header : record.path("headers")) outgoing.headers().add(header.get(0).asText(), bytes(header.get(1)));
    return outgoing;
  }

  private static Stored stored(ConsumerRecord<byte[], byte[]> record) {
    List<List<String>> headers = new ArrayList<>();
    for (Header header : record.headers()) headers.add(Arrays.asList(header.key(), text(header.value())));
    return new Stored(
        record.partition(), record.offset(), record.timestamp(), text(record.key()), text(record.value()), headers);
  }

  private static byte[] bytes(JsonNode text) {
    return text.isTextual() ? text.asText().getBytes(StandardCharsets.ISO_8859_1) : null;
  }

  private static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, StandardCharsets.ISO_8859_1);
  }
}
