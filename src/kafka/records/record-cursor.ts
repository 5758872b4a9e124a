import { crc32c } from '@platformatic/kafka';
import { View } from '../../base/view.js';
import { KafkaError } from '../client/errors.js';
import type { KafkaHeader } from '../record.js';
import { decompress } from './compression.js';
import { At, Attribute, MAGIC, NULL_LENGTH } from './layout.js';

export interface AbortedTransaction {
  readonly producerId: number;
  readonly firstOffset: number;
}

const NO_HEADERS: readonly KafkaHeader[] = Object.freeze([]);

const readInt64 = (bytes: Buffer, at: number) => bytes.readInt32BE(at) * 2 ** 32 + bytes.readUInt32BE(at + 4);

const corrupt = (baseOffset: number, problem: string) =>
  new KafkaError('CORRUPT_MESSAGE', `the batch at offset ${baseOffset} ${problem}`);

/** Past the end of the batch at `at`, or 0 if it is cut short, as the last of a fetch often is. */
function endOfBatch(batches: Buffer, at: number): number {
  if (at + At.magic >= batches.length) return 0;
  if (batches[at + At.magic] !== MAGIC) {
    throw new KafkaError('UNSUPPORTED_FOR_MESSAGE_FORMAT', 'its records are in a format from before Kafka 0.11');
  }
  const end = at + At.leaderEpoch + batches.readUInt32BE(at + At.length);
  if (end < at + At.records) throw corrupt(readInt64(batches, at + At.baseOffset), 'is shorter than its header');
  return end <= batches.length ? end : 0;
}

const lastOffsetOf = (batches: Buffer, at: number) =>
  readInt64(batches, at + At.baseOffset) + batches.readInt32BE(at + At.lastOffsetDelta);

/** The offset to fetch from after these batches, or -1 if none of them is whole. */
export function offsetAfter(batches: Buffer): number {
  let offset = -1;
  for (let at = 0, end = endOfBatch(batches, 0); end > 0; at = end, end = endOfBatch(batches, at)) {
    offset = lastOffsetOf(batches, at) + 1;
  }
  return offset;
}

/** Steps through what one fetch brought of a partition. It leaves out transactions' markers, and aborted records. */
export class RecordCursor {
  offset = 0;
  timestamp = 0;
  /** Views of the fetched bytes. */
  key: Buffer | null = null;
  value: Buffer | null = null;
  headers = NO_HEADERS;
  private nextBatchAt = 0;
  /** The records of the present batch. */
  private records: Buffer;
  private memory: ArrayBufferLike;
  private memoryAt = 0;
  private at = 0;
  private recordsLeft = 0;
  private baseOffset = 0;
  private baseTimestamp = 0;
  private hasOneTimestamp = false;
  /** Those that have not begun yet, the last first. */
  private readonly aborted: AbortedTransaction[];
  private readonly abortingProducers = new Set<number>();

  /** The first batch may begin before `from`. */
  constructor(
    readonly batches: Buffer,
    private readonly from: number,
    aborted: readonly AbortedTransaction[],
  ) {
    this.records = batches;
    this.memory = batches.buffer;
    this.aborted = aborted.toSorted((one, other) => other.firstOffset - one.firstOffset);
  }

  /** False at the end. */
  next(): boolean {
    do {
      while (this.recordsLeft === 0) if (!this.enterBatch()) return false;
      this.readRecord();
    } while (this.offset < this.from);
    return true;
  }

  private enterBatch(): boolean {
    const end = endOfBatch(this.batches, this.nextBatchAt);
    if (end === 0) return false;
    const batch = this.batches.subarray(this.nextBatchAt, end);
    this.nextBatchAt = end;
    this.baseOffset = readInt64(batch, At.baseOffset);
    if (crc32c(batch.subarray(At.attributes)) !== batch.readUInt32BE(At.crc)) {
      throw corrupt(this.baseOffset, 'fails its checksum');
    }
    const attributes = batch.readInt16BE(At.attributes);
    const count = batch.readInt32BE(At.count);
    if (this.isHidden(batch, attributes) || count === 0) return true;
    this.hasOneTimestamp = (attributes & Attribute.logAppendTime) !== 0;
    this.baseTimestamp = readInt64(batch, this.hasOneTimestamp ? At.maxTimestamp : At.baseTimestamp);
    this.records = decompress(attributes & Attribute.compression, batch.subarray(At.records));
    this.memory = this.records.buffer;
    this.memoryAt = this.records.byteOffset;
    this.at = 0;
    this.recordsLeft = count;
    return true;
  }

  private isHidden(batch: Buffer, attributes: number): boolean {
    if ((attributes & (Attribute.transactional | Attribute.control)) === 0) return false;
    const { aborted, abortingProducers } = this;
    const lastOffset = lastOffsetOf(batch, 0);
    while ((aborted.at(-1)?.firstOffset ?? Infinity) <= lastOffset) {
      abortingProducers.add((aborted.pop() as AbortedTransaction).producerId);
    }
    const producerId = readInt64(batch, At.producerId);
    if ((attributes & Attribute.control) === 0) return abortingProducers.has(producerId);
    abortingProducers.delete(producerId);
    return true;
  }

  private readRecord(): void {
    const end = this.readVarint() + this.at;
    this.at++;
    const timestampDelta = this.readVarint();
    this.timestamp = this.hasOneTimestamp ? this.baseTimestamp : this.baseTimestamp + timestampDelta;
    this.offset = this.baseOffset + this.readVarint();
    this.key = this.readBytes();
    this.value = this.readBytes();
    const count = this.readVarint();
    this.headers = count === 0 ? NO_HEADERS : this.readHeaders(count);
    const isLast = --this.recordsLeft === 0;
    if (this.at !== end || end > this.records.length || isLast !== (end === this.records.length))
      throw this.malformed();
  }

  private readHeaders(count: number): KafkaHeader[] {
    const headers: KafkaHeader[] = [];
    while (headers.length < count) headers.push([String(this.readBytes()), this.readBytes()]);
    return headers;
  }

  private readBytes(): Buffer | null {
    const length = this.readVarint();
    if (length === NULL_LENGTH) return null;
    this.at += length;
    if (length < 0 || this.at > this.records.length) throw this.malformed();
    return new View(this.memory, this.memoryAt + this.at - length, length);
  }

  /** The sign is the lowest bit. The rest is added up, since a timestamp's delta may not fit 32 bits. */
  private readVarint(): number {
    const { records } = this;
    const first = records[this.at++];
    let magnitude = (first & 0x7f) >> 1;
    for (let byte = first, scale = 64; byte >= 0x80; scale *= 128) {
      if (scale > 2 ** 64) throw this.malformed();
      byte = records[this.at++];
      magnitude += (byte & 0x7f) * scale;
    }
    return first & 1 ? -magnitude - 1 : magnitude;
  }

  private malformed(): KafkaError {
    return corrupt(this.baseOffset, 'has records that do not fit their lengths or their count');
  }
}
