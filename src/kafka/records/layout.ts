// A record batch, as Kafka has stored it since 0.11. Fixed fields are big-endian, and the rest are zigzag varints.
//
//   batch:  the fields of `At`, then the records, compressed as one
//   record: length, attributes (a byte), timestamp delta, offset delta, key, value, count of headers, headers
//   header: name, value
//
// A key, value or name is its length, or -1 for null, and then its bytes.

/** Where each field of a batch begins. */
export const At = {
  baseOffset: 0,
  /** Of all that follows it. */
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  /** CRC-32C of all that follows it. */
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  count: 57,
  records: 61,
} as const;

export const Attribute = { compression: 0b111, logAppendTime: 8, transactional: 16, control: 32 } as const;

export const MAGIC = 2;
export const NULL_LENGTH = -1;
