// Fetch and Produce, with record batches left as bytes. The library's own make an object of every field of a record.

import { type API, createAPI, type Reader, Writer } from '@platformatic/kafka';
import { produceV8 } from '@platformatic/kafka/apis';
import { messageOf } from '../../base/preview.js';
import { KafkaError } from './errors.js';

export const READ_COMMITTED = 1;
export const CONSUMER = -1;
export const UNKNOWN_EPOCH = -1;

const FETCH_WAIT_MS = 500;
const FETCH_BYTES = 4 * 2 ** 20;
const FETCH_PARTITION_BYTES = 2 ** 20;
/** How long a leader may wait for its replicas. It is less than our own wait for the answer. */
const REPLICATION_TIMEOUT_MS = 20_000;

/** Requests list partitions under their topics. */
export function byTopic<Item extends { readonly topic: string }>(items: Iterable<Item>): [string, Item[]][] {
  return [...Map.groupBy(items, ({ topic }) => topic)];
}

/** An array as it was before the protocol had compact lengths and tagged fields. */
export function writeList<Item>(writer: Writer, items: readonly Item[], write: (item: Item) => void): Writer {
  return writer.appendArray([...items], (_, item) => write(item), false, false);
}

export function readList<Item>(reader: Reader, read: () => Item): Item[] {
  const readOne = () => {
    const { position } = reader;
    const item = read();
    // The library takes a negative length as a step back, and would read the same item until memory ran out.
    if (reader.position <= position) throw new Error('A length is negative');
    return item;
  };
  return reader.readArray(readOne, false, false);
}

/** `what` names the message in the error. */
export function readMessage<Message>(what: string, read: () => Message): Message {
  try {
    return read();
  } catch (error) {
    throw new KafkaError('CORRUPT_MESSAGE', `${what} is malformed: ${messageOf(error)}`);
  }
}

function writeByTopic<Item extends { readonly topic: string }>(
  writer: Writer,
  items: readonly Item[],
  write: (item: Item) => void,
): Writer {
  return writeList(writer, byTopic(items), ([topic, own]) => writeList(writer.appendString(topic, false), own, write));
}

interface Wanted {
  readonly topic: string;
  readonly index: number;
  readonly fetchFrom: number;
}

function fetchRequest(partitions: readonly Wanted[]): Writer {
  const [minBytes, noSession, noSessionEpoch, noLogStart, noForgottenTopics] = [1, 0, -1, -1n, 0];
  const writer = Writer.create().appendInt32(CONSUMER).appendInt32(FETCH_WAIT_MS).appendInt32(minBytes);
  writer.appendInt32(FETCH_BYTES).appendInt8(READ_COMMITTED).appendInt32(noSession).appendInt32(noSessionEpoch);
  return writeByTopic(writer, partitions, ({ index, fetchFrom }) => {
    writer.appendInt32(index).appendInt32(UNKNOWN_EPOCH).appendInt64(BigInt(fetchFrom));
    writer.appendInt64(noLogStart).appendInt32(FETCH_PARTITION_BYTES);
  }).appendInt32(noForgottenTopics);
}

function fetchResponse(_correlationId: number, _key: number, _version: number, reader: Reader) {
  const readNumber = () => Number(reader.readInt64());
  const readPartition = (topic: string) => ({
    topic,
    index: reader.readInt32(),
    errorCode: reader.readInt16(),
    highWatermark: readNumber(),
    lastStableOffset: readNumber(),
    logStartOffset: readNumber(),
    aborted: readList(reader, () => ({ producerId: readNumber(), firstOffset: readNumber() })),
    batches: reader.readBytes(false),
  });
  return readMessage('The answer to a fetch', () => ({
    throttleTimeMs: reader.readInt32(),
    errorCode: reader.readInt16(),
    sessionId: reader.readInt32(),
    partitions: readList(reader, () => {
      const topic = reader.readString(false);
      return readList(reader, () => readPartition(topic));
    }).flat(),
  }));
}

export type FetchResponse = ReturnType<typeof fetchResponse>;

/** Version 10 is the last that only a leader answers. A follower that lags would call a good offset out of range. */
export const fetchApi = createAPI<Parameters<typeof fetchRequest>, FetchResponse>(
  1,
  10,
  fetchRequest,
  fetchResponse,
  false,
  false,
);

interface Outgoing {
  readonly topic: string;
  readonly index: number;
  readonly batch: Buffer;
}

function produceRequest(acks: number, partitions: readonly Outgoing[]): Writer {
  const noTransaction = null;
  const writer = Writer.create().appendString(noTransaction, false);
  writer.appendInt16(acks).appendInt32(REPLICATION_TIMEOUT_MS);
  return writeByTopic(writer, partitions, ({ index, batch }) => writer.appendInt32(index).appendBytes(batch, false));
}

export const produceApi: API<Parameters<typeof produceRequest>, produceV8.ProduceResponse> = createAPI(
  produceV8.api.key,
  produceV8.api.version,
  produceRequest,
  produceV8.parseResponse,
  false,
  false,
);
