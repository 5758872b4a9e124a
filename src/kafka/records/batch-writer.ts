import { crc32c } from '@platformatic/kafka';
import type { Data } from '../bolt.js';
import { type Compression, UNCOMPRESSED } from './compression.js';
import { At, MAGIC, NULL_LENGTH } from './layout.js';

export interface OutgoingRecord {
  readonly key: Uint8Array | null;
  readonly value: Data;
  readonly headers: readonly (readonly [string, Data])[];
  readonly timestamp: number;
}

/** What lets the broker know a batch that it has already written. */
export interface Stamp {
  readonly producerId: bigint;
  readonly producerEpoch: number;
  readonly sequence: number;
}

export const NO_STAMP: Stamp = { producerId: -1n, producerEpoch: -1, sequence: -1 };

const lengthOf = (data: Data) =>
  data === null ? NULL_LENGTH : typeof data === 'string' ? Buffer.byteLength(data) : data.length;
/** Of a key, value or name, with its length before it. */
const fieldBytes = (length: number) => varintBytes(length) + Math.max(0, length);

function varintBytes(value: number): number {
  const magnitude = value < 0 ? -value - 1 : value;
  let bytes = 1;
  for (let limit = 64; magnitude >= limit; limit *= 128) bytes++;
  return bytes;
}

/** Encodes records as they come, into the one buffer that is sent. */
export class BatchWriter {
  count = 0;
  size: number = At.records;
  private bytes: Buffer;
  private baseTimestamp = 0;
  private maxTimestamp = 0;

  constructor(expectedBytes: number) {
    this.bytes = Buffer.allocUnsafe(Math.max(At.records, expectedBytes));
  }

  /** False if it would take the batch past `maxBytes`. The first record is always taken. */
  tryAppend({ key, value, headers, timestamp }: OutgoingRecord, maxBytes: number): boolean {
    if (this.count === 0) this.baseTimestamp = timestamp;
    const timestampDelta = timestamp - this.baseTimestamp;
    const keyLength = lengthOf(key);
    const valueLength = lengthOf(value);
    let length = 1 + varintBytes(timestampDelta) + varintBytes(this.count) + varintBytes(headers.length);
    length += fieldBytes(keyLength) + fieldBytes(valueLength);
    for (const [name, data] of headers) length += fieldBytes(lengthOf(name)) + fieldBytes(lengthOf(data));
    const size = this.size + fieldBytes(length);
    if (size > maxBytes && this.count > 0) return false;
    if (size > this.bytes.length) this.grow(Math.max(size, Math.min(maxBytes, 2 * size)));

    this.writeVarint(length);
    this.bytes[this.size++] = 0;
    this.writeVarint(timestampDelta);
    this.writeVarint(this.count++);
    this.writeField(key, keyLength);
    this.writeField(value, valueLength);
    this.writeVarint(headers.length);
    for (const header of headers) for (const data of header) this.writeField(data, lengthOf(data));
    this.maxTimestamp = Math.max(this.maxTimestamp, timestamp);
    return true;
  }

  /** The whole batch. What an earlier call returned may change. */
  finish(compression: Compression, { producerId, producerEpoch, sequence }: Stamp): Buffer {
    let batch = this.bytes.subarray(0, this.size);
    if (compression !== UNCOMPRESSED) {
      batch = Buffer.concat([batch.subarray(0, At.records), compression.compressSync(batch.subarray(At.records))]);
    }
    batch.writeBigInt64BE(0n, At.baseOffset);
    batch.writeInt32BE(batch.length - At.leaderEpoch, At.length);
    batch.writeInt32BE(-1, At.leaderEpoch);
    batch.writeInt8(MAGIC, At.magic);
    batch.writeInt16BE(compression.bitmask, At.attributes);
    batch.writeInt32BE(this.count - 1, At.lastOffsetDelta);
    batch.writeBigInt64BE(BigInt(this.baseTimestamp), At.baseTimestamp);
    batch.writeBigInt64BE(BigInt(this.maxTimestamp), At.maxTimestamp);
    batch.writeBigInt64BE(producerId, At.producerId);
    batch.writeInt16BE(producerEpoch, At.producerEpoch);
    batch.writeInt32BE(sequence, At.baseSequence);
    batch.writeInt32BE(this.count, At.count);
    batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc);
    return batch;
  }

  private grow(capacity: number): void {
    const bytes = Buffer.allocUnsafe(capacity);
    this.bytes.copy(bytes, 0, 0, this.size);
    this.bytes = bytes;
  }

  private writeField(data: Data, length: number): void {
    this.writeVarint(length);
    if (data === null) return;
    if (typeof data === 'string') this.bytes.write(data, this.size, length);
    else this.bytes.set(data, this.size);
    this.size += length;
  }

  private writeVarint(value: number): void {
    const magnitude = value < 0 ? -value - 1 : value;
    let byte = ((magnitude & 63) << 1) | (value < 0 ? 1 : 0);
    for (let rest = Math.floor(magnitude / 64); rest > 0; rest = Math.floor(rest / 128)) {
      this.bytes[this.size++] = byte | 0x80;
      byte = rest & 0x7f;
    }
    this.bytes[this.size++] = byte;
  }
}
