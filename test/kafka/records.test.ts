import {
  compressionsAlgorithms,
  crc32c,
  createRecordsBatch,
  murmur2 as libraryMurmur2,
  Reader,
  readRecordsBatch,
} from '@platformatic/kafka';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_LEADER } from '../../src/kafka/client/cluster.js';
import { decodeAssignment, topicsIn } from '../../src/kafka/consumer/assignment.js';
import { PartitionQueue } from '../../src/kafka/producer/partition-queue.js';
import { murmur2, Partitioner } from '../../src/kafka/producer/partitioner.js';
import { BatchWriter, NO_STAMP } from '../../src/kafka/records/batch-writer.js';
import { UNCOMPRESSED } from '../../src/kafka/records/compression.js';
import { At } from '../../src/kafka/records/layout.js';
import { offsetAfter, RecordCursor } from '../../src/kafka/records/record-cursor.js';
import { range } from '../support/scenario.mjs';

const bytes = fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array));
const data = fc.option(bytes);
const records = fc.array(
  fc.record({
    key: data,
    value: data,
    headers: fc.array(fc.tuple(fc.string({ unit: 'grapheme' }), data), { maxLength: 3 }),
    timestamp: fc.maxSafeNat(),
  }),
  { minLength: 1, maxLength: 80, size: 'max' },
);
const plain = (n) => ({ key: null, value: `${n}`, headers: [], timestamp: 1 });

function batchOf(records, baseOffset = 0, compression = UNCOMPRESSED) {
  const writer = new BatchWriter(0);
  for (const record of records) writer.tryAppend(record, Infinity);
  const batch = writer.finish(compression, NO_STAMP);
  batch.writeBigInt64BE(BigInt(baseOffset), At.baseOffset);
  return batch;
}

function read(batches, from = 0) {
  const found = [];
  for (const cursor = new RecordCursor(batches, from, []); cursor.next();) {
    const { offset, key, value, headers, timestamp } = cursor;
    found.push({ offset, key, value, headers, timestamp });
  }
  return found;
}

test('any records come back as they were written, in each compression', async () => {
  const names = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
  const property = fc.property(records, fc.constantFrom(...names), (records, name) => {
    const found = read(batchOf(records, 2 ** 40, compressionsAlgorithms[name]));
    expect(found).toEqual(records.map((record, n) => ({ ...record, offset: 2 ** 40 + n })));
  });
  await fc.assert(property, { seed: 32, numRuns: 20 });
});

test("the library's reader and writer agree with ours", () => {
  const messages = range(200).map((n) => ({
    key: Buffer.alloc(n),
    value: Buffer.from(`${n}`),
    timestamp: BigInt(n ** 3),
  }));
  const ours = messages.map((message) => ({ ...message, headers: [], timestamp: Number(message.timestamp) }));
  expect(read(createRecordsBatch(messages).buffer)).toMatchObject(ours);
  expect(readRecordsBatch(Reader.from(batchOf(ours))).records).toMatchObject(
    messages.map(({ key, value, timestamp }, offsetDelta) => ({ key, value, offsetDelta, timestampDelta: timestamp })),
  );
});

test('a fetch may begin within a batch, and end within another', () => {
  const [first, second] = [0, 10].map((offset) => batchOf(range(3).map(plain), offset));
  for (let length = 0; length < second.length; length++) {
    const fetched = Buffer.concat([first, second.subarray(0, length)]);
    expect([read(fetched, 1).map(({ offset }) => offset), offsetAfter(fetched)]).toEqual([[1, 2], 3]);
  }
  expect(offsetAfter(Buffer.concat([first, second]))).toBe(13);
});

test('a batch that is damaged, or in an old format, is refused', () => {
  const changed = (at, byte) => Object.assign(batchOf([plain(1)], 7), { [at]: byte });
  expect(() => read(changed(At.records + 2, 9))).toThrow('the batch at offset 7 fails its checksum');
  expect(() => offsetAfter(changed(At.magic, 1))).toThrow('before Kafka 0.11');
});

test.each([
  ['more records than it has', At.count, 0x7f, 'do not fit'],
  ['fewer records than it has', At.count + 3, 1, 'do not fit'],
  ['a key of a negative length', At.records + 4, 9, 'do not fit'],
  ['a value beyond its record', At.records + 5, 8, 'do not fit'],
  ['a compression that it does not have', At.attributes + 1, 1, 'cannot be decompressed'],
  ['no room for its header', At.length + 3, 9, 'shorter than its header'],
])('a batch with a right checksum that claims %s is refused', (_, at, byte, problem) => {
  const batch = Object.assign(batchOf([plain(1), plain(2)]), { [at]: byte });
  batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc);
  expect(() => read(batch)).toThrow(problem);
});

test('a batch that expands without end is refused', () => {
  const gzip = compressionsAlgorithms.gzip;
  const compressSync = () => Buffer.concat(Array(257).fill(gzip.compressSync(Buffer.alloc(2 ** 20))));
  expect(() => read(batchOf([plain(1)], 0, { ...gzip, compressSync }))).toThrow('expands to more than 268435456 bytes');
});

test.each([topicsIn, decodeAssignment])('%o refuses a list whose items take no room', (parse) => {
  expect(() => parse(Buffer.from('00007ffffffffffe', 'hex'))).toThrow('is malformed');
});

test('a batch is the same for each attempt, and the next goes on from its sequence', () => {
  const queue = new PartitionQueue('t', 0, 2);
  const identity = { producerId: 5n, producerEpoch: 0 };
  const append = (n) => queue.append(plain(n), n, 0);
  const attempt = () => Buffer.from(queue.attempt(UNCOMPRESSED, identity));
  append(0);
  const first = attempt();
  for (const n of [1, 2, 3]) append(n);
  expect(attempt()).toEqual(first);
  const sent = range(3).map(() => [attempt().readInt32BE(At.baseSequence), queue.written().inputs]);
  expect(sent).toEqual([
    [0, [0]],
    [1, [1, 2]],
    [3, [3]],
  ]);
});

test('a batch that is split keeps its records with their tuples, in order', () => {
  const queue = new PartitionQueue('t', 0, Infinity);
  for (const n of range(5)) queue.append(plain(n), n, 0);
  queue.split();
  const valuesIn = (batch) => read(batch).map(({ value }) => Number(String(value)));
  for (const half of [
    [0, 1],
    [2, 3, 4],
  ]) {
    expect([valuesIn(queue.attempt(UNCOMPRESSED, null)), queue.written().inputs]).toEqual([half, half]);
  }
  expect(queue.weight).toBe(0);
});

test("the hash is MurmurHash2, as the library's is", async () => {
  await fc.assert(
    fc.property(bytes, (key) => murmur2(key) === libraryMurmur2(key)),
    { seed: 31, numRuns: 500 },
  );
});

test('records with no key stay on a partition for a while, and avoid those with no leader', () => {
  const partitioner = new Partitioner(0);
  expect(range(6).map(() => partitioner.pick(null, 10_000, [1, NO_LEADER, 1]))).toEqual([0, 0, 2, 2, 0, 0]);
});
