// Record batches. Each is given a right checksum after its damage, as a faulty producer's would have.

import assert from 'node:assert/strict';
import { compressionsAlgorithms, crc32c } from '@platformatic/kafka';
import * as fc from 'fast-check';
import { KafkaError } from '../../../src/kafka/client/errors.js';
import { BatchWriter, NO_STAMP } from '../../../src/kafka/records/batch-writer.js';
import { At, Attribute } from '../../../src/kafka/records/layout.js';
import { offsetAfter, RecordCursor } from '../../../src/kafka/records/record-cursor.js';

const data = fc.option(fc.uint8Array({ maxLength: 70 }).map((array) => Buffer.from(array)));
const record = fc.record(
  {
    key: data,
    value: data,
    headers: fc.array(fc.tuple(fc.string(), data), { maxLength: 2 }),
    timestamp: fc.maxSafeNat(),
  },
  { noNullPrototype: true },
);
const batch = fc.record({
  records: fc.array(record, { minLength: 1, maxLength: 4 }),
  compression: fc.constantFrom('none', 'none', 'none', 'gzip', 'snappy', 'lz4'),
});

/** Java puts each block of Snappy after its length, behind a mark and two version numbers. */
function javaSnappy(records: Buffer): Buffer {
  const blocks = [records.subarray(0, 5), records.subarray(5)].map(compressionsAlgorithms.snappy.compressSync);
  const sized = blocks.flatMap((block) => [Buffer.from(Int32Array.of(block.length).buffer).reverse(), block]);
  return Buffer.concat([Buffer.from('\x82SNAPPY\0\0\0\0\x01\0\0\0\x01', 'latin1'), ...sized]);
}

/**
 * By their numbers. The library's Snappy and LZ4 trap on bad input, and its WebAssembly does not survive thousands of
 * traps. A run ends at the first, so here the records are damaged before they are compressed.
 */
const LATE_COMPRESSORS = {
  2: (records) =>
    (records.length > 5 && records.length % 2 === 0 ? javaSnappy : compressionsAlgorithms.snappy.compressSync)(records),
  3: compressionsAlgorithms.lz4.compressSync,
};

function encode({ records, compression }): Buffer {
  const writer = new BatchWriter(0);
  for (const each of records) writer.tryAppend(each, Infinity);
  const codec = compressionsAlgorithms[compression];
  return writer.finish(
    codec.bitmask in LATE_COMPRESSORS ? { ...codec, compressSync: (bytes) => bytes } : codec,
    NO_STAMP,
  );
}

/** Every whole batch gets the compression that it was spared, and a right checksum. */
function sealed(batches: Buffer): Buffer {
  const end = batches.length < At.records ? 0 : At.leaderEpoch + batches.readUInt32BE(At.length);
  if (end <= At.records || end > batches.length) return batches;
  const records = batches.subarray(At.records, end);
  const compress = LATE_COMPRESSORS[batches.readInt16BE(At.attributes) & Attribute.compression];
  const batch = Buffer.concat([batches.subarray(0, At.records), compress?.(records) ?? records]);
  batch.writeUInt32BE(batch.length - At.leaderEpoch, At.length);
  batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc);
  return Buffer.concat([batch, sealed(batches.subarray(end))]);
}

export default {
  samples: fc.array(batch, { minLength: 1, maxLength: 2 }),
  tokens: ['\x01', '\x03', '\x80', '\xfe\xff\xff\xff\x0f', '\0\x10', '\0\x20'],
  write: (batches) => Buffer.concat(batches.map(encode)),
  read(bytes) {
    const batches = sealed(bytes);
    offsetAfter(batches);
    const found = [];
    for (const cursor = new RecordCursor(batches, 0, [{ producerId: -1, firstOffset: 2 }]); cursor.next();) {
      const { key, value, headers, timestamp, offset } = cursor;
      assert(Number.isFinite(offset) && Number.isFinite(timestamp));
      found.push({ key, value, headers, timestamp });
    }
    return found;
  },
  expected: (batches) => batches.flatMap(({ records }) => records),
  isRefusal: (error) => error instanceof KafkaError,
};
