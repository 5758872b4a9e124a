// The client library's own consumer and producer. It gathers the next batch while one is on its way.

import { Consumer, type MessageToProduce, Producer } from '@platformatic/kafka';
import { murmur2 } from '../../../src/kafka/producer/partitioner.js';
import { COMMIT_MS, HEARTBEAT_MS, outputFor, type ProxyParams, serve } from './proxy.js';

/** These beat a quarter and an eighth of themselves. */
const BATCH_RECORDS = 2048;
const FETCH_BYTES = 2 ** 20;

export async function measure(params: ProxyParams): Promise<object> {
  const client = { clientId: 'hand-written', bootstrapBrokers: [params.brokers] };
  // It is lent our hash, since its own would be a good part of its time.
  const partitioner = (_: unknown, key?: Buffer) => murmur2(key as Buffer) & 0x7fffffff;
  const producer = new Producer({ ...client, idempotent: true, partitioner });
  const consumer = new Consumer({ ...client, groupId: params.name, heartbeatInterval: HEARTBEAT_MS, maxWaitTime: 500 });
  const stream = await consumer.consume({
    topics: [params.input],
    mode: 'committed',
    fallbackMode: 'earliest',
    autocommit: false,
    maxBytes: FETCH_BYTES,
  });
  const written = new Map<number, bigint>();
  const commit = () => {
    const offsets = [...written].map(([partition, last]) => ({
      topic: params.input,
      partition,
      offset: last + 1n,
      leaderEpoch: -1,
    }));
    written.clear();
    return consumer.commit({ offsets });
  };

  let messages: MessageToProduce<Buffer, Buffer, Buffer, Buffer>[] = [];
  let offsets = new Map<number, bigint>();
  let sending: Promise<void> | null = null;
  let isStopping = false;
  // One send at a time: the library's sequence numbers do not allow two.
  const sendAll = async () => {
    await null;
    while (messages.length > 0 && !isStopping) {
      const [batch, reached] = [messages, offsets];
      [messages, offsets] = [[], new Map()];
      stream.resume();
      await producer.send({ messages: batch });
      for (const [partition, offset] of reached) written.set(partition, offset);
    }
    sending = null;
  };
  stream.on('data', ({ key, value, partition, offset }) => {
    offsets.set(partition, offset);
    if (messages.push({ topic: outputFor(value, params), key, value }) >= BATCH_RECORDS) stream.pause();
    sending ??= sendAll();
  });
  const timer = setInterval(() => written.size > 0 && commit(), COMMIT_MS);

  return serve(async () => {
    isStopping = true;
    clearInterval(timer);
    await sending;
    await commit();
    await consumer.close(true);
    await producer.close();
  });
}
