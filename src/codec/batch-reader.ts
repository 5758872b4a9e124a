import {
  type Bytes,
  IN_TEXT,
  type Memory,
  memoryOf,
  PARCEL,
  ROW_BYTES_AT,
  ROWS_AT,
  TEXT_UNITS_AT,
  WIDE_AT,
} from './batch-layout.js';
import type { Escrow } from './blocks.js';
import { copyBytes } from './copy-bytes.js';
import { hastenScavenge } from './scavenge.js';

/** A string cut from the text keeps its window alive, so this bounds what a kept string pins. */
const TEXT_WINDOW_BYTES = 1024;
/** Strings cut from the rows are short enough to be copies, so this window pins nothing. */
const ROW_WINDOW_BYTES = 4096;
const NO_MEMORY = memoryOf(Buffer.alloc(0));

/** Reads a batch's values in the order in which they were written. What it returns never points into the batch. */
export class BatchReader {
  bytes: Bytes = NO_MEMORY.bytes;
  view: DataView = NO_MEMORY.view;
  /** Where the next value is. */
  at = 0;
  /** Reads what each shape's tag stands for, in this batch. */
  readonly shapes: ((reader: BatchReader) => object)[] = [];
  /** Where the blocks behind its handles are. Null refuses every handle. */
  escrow: Escrow | null = null;
  /** What the sender's flow control charged for the handles read from this batch. */
  chargedBytes = 0;
  private rowsEnd = 0;
  /** What counts may still claim. Each thing that is counted has a byte of the rows to itself. */
  private unclaimedBytes = 0;
  private textAt = 0;
  private textEnd = 0;
  /** 1 if the text is wide: the shift from units to bytes. */
  private textShift = 0;
  // Decoding a string costs a native call, and cutting one from a decoded window far less.
  private rowWindow = '';
  private rowWindowAt = 0;
  private rowWindowEnd = 0;
  private textWindow = '';
  private textWindowAt = 0;
  private textWindowEnd = 0;

  get isDone(): boolean {
    return this.at === this.rowsEnd;
  }

  open({ bytes, view }: Memory, offset: number): void {
    this.bytes = bytes;
    this.view = view;
    this.at = offset + ROWS_AT;
    this.unclaimedBytes = view.getInt32(offset + ROW_BYTES_AT, true);
    this.rowsEnd = this.at + this.unclaimedBytes;
    this.textShift = view.getInt32(offset + WIDE_AT, true);
    this.textAt = this.rowsEnd;
    this.textEnd = this.textAt + (view.getInt32(offset + TEXT_UNITS_AT, true) << this.textShift);
    this.rowWindowEnd = this.textWindowEnd = 0;
    this.chargedBytes = 0;
    if (this.shapes.length > 0) this.shapes.length = 0;
  }

  /** For a stranger's batch that was just opened: throws unless it has rows, and ends at `end`. */
  checkHeader(end: number): void {
    const isSound = this.at < this.rowsEnd && this.rowsEnd <= end && this.textEnd === end && this.textShift >>> 1 === 0;
    if (!isSound) throw new RangeError('its header does not match its length');
  }

  /** Throws if what was read last lay beyond the rows. Reading there is safe, but gives nonsense. */
  checkBounds(): void {
    if (!(this.at <= this.rowsEnd)) throw new RangeError('it ends in the middle of a value');
  }

  /** Goes on from the same place in a copy of the batch, which starts `shift` bytes later than the original did. */
  moveTo({ bytes, view }: Memory, shift: number): void {
    this.bytes = bytes;
    this.view = view;
    this.at += shift;
    this.rowsEnd += shift;
    this.textAt += shift;
    this.textEnd += shift;
    this.rowWindowEnd = this.textWindowEnd = 0;
  }

  /** Lets go of the batch's memory. */
  close(): void {
    this.bytes = NO_MEMORY.bytes;
    this.view = NO_MEMORY.view;
    this.at = this.rowsEnd = 0;
  }

  byte(): number {
    return this.bytes[this.at++];
  }

  boolean(): boolean {
    return this.byte() !== 0;
  }

  int32(): number {
    const at = this.at;
    this.at = at + 4;
    return this.view.getInt32(at, true);
  }

  /** How many things follow. It is safe to allocate for them, or to loop over them, whoever wrote the batch. */
  count(): number {
    const count = this.int32();
    this.unclaimedBytes -= count;
    if ((count | this.unclaimedBytes) < 0) throw new RangeError('it counts more than it holds');
    return count;
  }

  number(): number {
    const at = this.at;
    this.at = at + 8;
    return this.view.getFloat64(at, true);
  }

  bigint(): bigint {
    if (this.boolean()) {
      this.at += 8;
      return this.view.getBigInt64(this.at - 8, true);
    }
    const negative = this.boolean();
    const magnitude = BigInt(`0x${this.string()}`);
    return negative ? -magnitude : magnitude;
  }

  string(): string {
    const start = this.at + 1;
    const length = this.bytes[start - 1];
    if (length === IN_TEXT) return this.stringInText();
    const end = start + length;
    this.at = end;
    if (end > this.rowWindowEnd) this.moveRowWindow(start);
    return this.rowWindow.substring(start - this.rowWindowAt, end - this.rowWindowAt);
  }

  blob(): Buffer {
    if (this.view.getInt32(this.at, true) === PARCEL) return this.parcel();
    const length = this.count();
    this.at += length;
    return copyBytes(this.bytes, this.at - length, length);
  }

  /** Reads the mark and the id that begin a handle or a parcel, and takes that block out of escrow. */
  block(): ArrayBuffer {
    this.int32();
    const block = this.escrow?.withdraw(this.number());
    if (!block) throw new RangeError('it has a handle to memory that was not sent with it');
    return block;
  }

  private parcel(): Buffer {
    const block = this.block();
    this.chargedBytes += block.byteLength;
    hastenScavenge(block.byteLength);
    return Buffer.from(block);
  }

  private moveRowWindow(start: number): void {
    this.rowWindowAt = start;
    this.rowWindowEnd = Math.min(start + ROW_WINDOW_BYTES, this.rowsEnd);
    this.rowWindow = this.bytes.latin1Slice(start, this.rowWindowEnd);
  }

  private stringInText(): string {
    this.at++;
    const shift = this.textShift;
    const start = this.textAt;
    const end = start + (this.int32() << shift);
    if (end < start || end > this.textEnd) throw new RangeError('a string lies outside its text');
    this.textAt = end;
    if (end > this.textWindowEnd) {
      if (end - start > TEXT_WINDOW_BYTES / 2) return this.decodeText(start, end);
      this.textWindowAt = start;
      this.textWindowEnd = Math.min(start + TEXT_WINDOW_BYTES, this.textEnd);
      this.textWindow = this.decodeText(start, this.textWindowEnd);
    }
    return this.textWindow.substring((start - this.textWindowAt) >> shift, (end - this.textWindowAt) >> shift);
  }

  private decodeText(start: number, end: number): string {
    return this.textShift === 0 ? this.bytes.latin1Slice(start, end) : this.bytes.ucs2Slice(start, end);
  }
}
