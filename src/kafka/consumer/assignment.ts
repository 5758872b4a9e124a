// What the members of a group tell each other through its coordinator. It is the Java client's `range` protocol.

import { Reader, Writer } from '@platformatic/kafka';
import { readList, readMessage, writeList } from '../client/record-apis.js';

export const PROTOCOL_TYPE = 'consumer';
export const PROTOCOL = 'range';
const VERSION = 0;
const VERSION_BYTES = 2;

export interface Subscriber {
  readonly memberId: string;
  readonly instanceId: string | null;
  readonly topics: readonly string[];
}

export interface Share {
  readonly topic: string;
  readonly indexes: readonly number[];
}

export interface Assignment {
  readonly shares: readonly Share[];
  /** How many partitions the leader saw in each share's topic. Empty if the leader is another kind of client. */
  readonly counts: readonly number[];
}

/** Each topic is cut into runs, in an order of the members that is the same for all topics. */
export function assignRanges(members: readonly Subscriber[], countOf: (topic: string) => number): Map<string, Share[]> {
  const nameOf = ({ instanceId, memberId }: Subscriber) => instanceId ?? memberId;
  const sorted = members.toSorted((one, other) => (nameOf(one) < nameOf(other) ? -1 : 1));
  const shares = new Map(members.map(({ memberId }): [string, Share[]] => [memberId, []]));
  for (const topic of new Set(members.flatMap(({ topics }) => topics))) {
    const readers = sorted.filter(({ topics }) => topics.includes(topic));
    const startOf = (place: number) => Math.ceil((place * countOf(topic)) / readers.length);
    readers.forEach(({ memberId }, place) => {
      const start = startOf(place);
      const indexes = Array.from({ length: startOf(place + 1) - start }, (_, step) => start + step);
      shares.get(memberId)?.push({ topic, indexes });
    });
  }
  return shares;
}

/** The coordinator rebalances for any member whose subscription has changed, which is what `round` is for. */
export function encodeSubscription(topics: readonly string[], round: number): Buffer {
  const writer = Writer.create().appendInt16(VERSION);
  writeList(writer, topics, (topic) => writer.appendString(topic, false));
  return writer.appendBytes(Buffer.from(String(round)), false).buffer;
}

export function topicsIn(subscription: Buffer): string[] {
  const reader = Reader.from(subscription).skip(VERSION_BYTES);
  return readMessage("A group member's subscription", () => readList(reader, () => reader.readString(false)));
}

export function encodeAssignment({ shares, counts }: Assignment): Buffer {
  const writer = Writer.create().appendInt16(VERSION);
  writeList(writer, shares, ({ topic, indexes }) =>
    writeList(writer.appendString(topic, false), indexes, (index) => writer.appendInt32(index)),
  );
  return writer.appendBytes(Buffer.from(counts.join()), false).buffer;
}

export function decodeAssignment(bytes: Buffer): Assignment {
  if (bytes.length === 0) return { shares: [], counts: [] };
  return readMessage("The group leader's assignment", () => {
    const reader = Reader.from(bytes).skip(VERSION_BYTES);
    const shares = readList(reader, () => ({
      topic: reader.readString(false),
      indexes: readList(reader, () => reader.readInt32()),
    }));
    const userData = String(reader.readBytes(false));
    return { shares, counts: userData === '' ? [] : userData.split(',').map(Number) };
  });
}
