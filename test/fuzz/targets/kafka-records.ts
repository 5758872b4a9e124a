// Record batches. Each is given a right checksum after its damage, as a faulty producer's would have.

import assert from 'node:assert/strict';
import { crc32c } from '@platformatic/kafka';
import fc from 'fast-check';
import { KafkaError } from '../../../src/kafka/client/errors.js';
import { BatchWriter, NO_STAMP } from '../../../src/kafka/records/batch-writer.js';
import { compressionNamed } from '../../../src/kafka/records/compression.js';
import { At } from '../../../src/kafka/records/layout.js';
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
  compression: fc.constantFrom('none', 'none', 'none', 'gzip', 'snappy', 'java snappy', 'lz4'),
});

/** Java puts each block of Snappy after its length, behind a mark and two version numbers. */
function javaSnappy(records: Buffer): Buffer {
  const blocks = [records.subarray(0, 5), records.subarray(5)].map(compressionNamed('snappy').compressSync);
  const sized = blocks.flatMap((block) => [Buffer.from(Int32Array.of(block.length).buffer).reverse(), block]);
  return Buffer.concat([Buffer.from('\x82SNAPPY\0\0\0\0\x01\0\0\0\x01', 'latin1'), ...sized]);
}

function encode({ records, compression }): Buffer {
  const writer = new BatchWriter(0);
  for (const each of records) writer.tryAppend(each, Infinity);
  const java = { ...compressionNamed('snappy'), compressSync: javaSnappy };
  return writer.finish(compression === 'java snappy' ? java : compressionNamed(compression), NO_STAMP);
}

function mendChecksums(batches: Buffer): void {
  for (let at = 0, end = 0; at + At.attributes <= batches.length; at = end) {
    end = at + At.leaderEpoch + batches.readUInt32BE(at + At.length);
    if (end > at + At.attributes && at + At.attributes < batches.length)
      batches.writeUInt32BE(crc32c(batches.subarray(at + At.attributes, end)), at + At.crc);
  }
}

export default {
  samples: fc.array(batch, { minLength: 1, maxLength: 2 }),
  tokens: ['\x01', '\x03', '\x80', '\xfe\xff\xff\xff\x0f', '\0\x10', '\0\x20'],
  write: (batches) => Buffer.concat(batches.map(encode)),
  read(batches) {
    mendChecksums(batches);
    offsetAfter(batches);
    const found = [];
    for (const cursor = new RecordCursor(batches, 0, [{ producerId: -1, firstOffset: 2 }]); cursor.next(); ) {
      const { key, value, headers, timestamp, offset } = cursor;
      assert(Number.isFinite(offset) && Number.isFinite(timestamp));
      found.push({ key, value, headers, timestamp });
    }
    return found;
  },
  expected: (batches) => batches.flatMap(({ records }) => records),
  isRefusal: (error) => error instanceof KafkaError,
};
