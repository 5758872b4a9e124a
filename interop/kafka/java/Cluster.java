import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Topics, offsets and clients. */
final class Cluster {
  static final Duration POLL = Duration.ofMillis(100);

  private final Map<String, Object> common;
  private final Admin admin;

  Cluster(String brokers) {
    common = Map.of("bootstrap.servers", brokers, "enable.metrics.push", false, "retry.backoff.ms", 20);
    admin = Admin.create(common);
  }

  static List<String> strings(JsonNode array) {
    return Client.JSON.convertValue(array, new TypeReference<>() {});
  }

  static Map<String, String> settings(JsonNode object) {
    return Client.JSON.convertValue(object, new TypeReference<>() {});
  }

  KafkaProducer<byte[], byte[]> producer(Map<String, ?> config) {
    return new KafkaProducer<>(with(config), new ByteArraySerializer(), new ByteArraySerializer());
  }

  KafkaConsumer<byte[], byte[]> consumer(Map<String, ?> config) {
    return new KafkaConsumer<>(with(config), new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Returns once each partition's leader answers for it. */
  long create(String topic, int partitions, short replicas, JsonNode config) throws Exception {
    admin.createTopics(List.of(new NewTopic(topic, partitions, replicas).configs(settings(config)))).all().get();
    for (; ; Thread.sleep(20)) {
      try {
        return size(List.of(topic));
      } catch (ExecutionException error) {
        if (!(error.getCause() instanceof UnknownTopicOrPartitionException)) throw error;
      }
    }
  }

  Object grow(String topic, int count) throws Exception {
    admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(count))).all().get();
    while (partitionsOf(List.of(topic)).size() < count) Thread.sleep(20);
    return null;
  }

  Object delete(List<String> topics) throws Exception {
    return admin.deleteTopics(topics).all().get();
  }

  Object deleteBefore(String topic, long offset) throws Exception {
    return admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset))).all().get();
  }

  /** The sum of their end offsets. */
  long size(List<String> topics) throws Exception {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (TopicPartition partition : partitionsOf(topics)) ends.put(partition, OffsetSpec.latest());
    return admin.listOffsets(ends).all().get().values().stream().mapToLong(end -> end.offset()).sum();
  }

  /** By partition, with -1 for none. */
  List<Long> committed(String group, String topic) throws Exception {
    var offsets = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    return partitionsOf(List.of(topic)).stream().map(offsets::get).map(one -> one == null ? -1 : one.offset()).toList();
  }

  List<TopicPartition> partitionsOf(List<String> topics) throws Exception {
    List<TopicPartition> partitions = new ArrayList<>();
    for (var topic : admin.describeTopics(topics).allTopicNames().get().values()) {
      for (var partition : topic.partitions()) partitions.add(new TopicPartition(topic.name(), partition.partition()));
    }
    return partitions;
  }

  /** Visits all that these topics hold now. */
  void scan(List<String> topics, Consumer<ConsumerRecord<byte[], byte[]>> visit) throws Exception {
    try (var consumer = consumer(Map.of("max.poll.records", 50_000, "fetch.max.wait.ms", 20))) {
      List<TopicPartition> partitions = partitionsOf(topics);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        consumer.poll(POLL).forEach(visit);
      }
    }
  }

  private Map<String, Object> with(Map<String, ?> config) {
    Map<String, Object> all = new HashMap<>(common);
    all.putAll(config);
    return all;
  }
}
