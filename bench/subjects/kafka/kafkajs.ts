import kafkajs, { type Message } from 'kafkajs';
import { COMMIT_MS, HEARTBEAT_MS, outputFor, type ProxyParams, serve } from './proxy.js';

const PARTITIONS_AT_ONCE = 6;
/** The best of 64 KiB, 256 KiB and 1 MiB. With 4 MiB it stalls. */
const PARTITION_BYTES = 2 ** 20;

export async function measure(params: ProxyParams): Promise<object> {
  const { Kafka, Partitioners, logLevel } = kafkajs;
  const kafka = new Kafka({ brokers: [params.brokers], logLevel: logLevel.NOTHING });
  const producer = kafka.producer({ idempotent: true, createPartitioner: Partitioners.DefaultPartitioner });
  const consumer = kafka.consumer({
    groupId: params.name,
    heartbeatInterval: HEARTBEAT_MS,
    maxWaitTimeInMs: 500,
    maxBytesPerPartition: PARTITION_BYTES,
  });
  await Promise.all([producer.connect(), consumer.connect()]);
  await consumer.subscribe({ topics: [params.input], fromBeginning: true });
  await consumer.run({
    autoCommitInterval: COMMIT_MS,
    partitionsConsumedConcurrently: PARTITIONS_AT_ONCE,
    async eachBatch({ batch }) {
      const byTopic = new Map<string, Message[]>();
      for (const { key, value } of batch.messages) {
        const topic = outputFor(value, params);
        byTopic.get(topic)?.push({ key, value }) ?? byTopic.set(topic, [{ key, value }]);
      }
      const topicMessages = [...byTopic].map(([topic, messages]) => ({ topic, messages }));
      await producer.sendBatch({ acks: -1, topicMessages });
    },
  });
  return serve(() => consumer.disconnect().then(() => producer.disconnect()));
}
