import {
  IN_TEXT,
  type Memory,
  memoryOf,
  PARCEL,
  ROW_BYTES_AT,
  ROWS_AT,
  SHORT_STRING,
  TEXT_UNITS_AT,
  WIDE_AT,
} from './batch-layout.js';
import { copyInto } from './copy-bytes.js';
import { Loans } from './loans.js';
import { returnScratch, takeScratch } from './scratch.js';

const FIRST_CAPACITY = 256;
/** A writer that one huge tuple has stretched gives the memory back. */
const KEPT_CAPACITY = 256 * 1024;
const BEYOND_LATIN1 = /[^\0-\xff]/;

/** Gathers values into a batch. `batch-layout.ts` draws the bytes. */
export class BatchWriter {
  bytes: Buffer;
  view: DataView;
  /** Where the next value goes. */
  at = ROWS_AT;
  /** The shapes of values whose keys it holds, in the order of their tags. A `rewind` forgets them all. */
  readonly shapes: object[] = [];
  readonly loans = new Loans();
  private capacity = FIRST_CAPACITY;
  /** New with each batch, since V8 must note every young string that is stored in an old object such as this one. */
  private text = { joined: '' };
  private textUnits = 0;
  private wide = false;

  constructor() {
    const { bytes, view } = memoryOf(Buffer.allocUnsafeSlow(FIRST_CAPACITY));
    this.bytes = bytes;
    this.view = view;
  }

  /** What it holds so far, if its text stays narrow. */
  get size(): number {
    return this.at + this.textUnits;
  }

  /** Its size, and the charge for the blocks behind its handles. */
  get weight(): number {
    return this.size + this.loans.chargedBytes;
  }

  get isEmpty(): boolean {
    return this.at === ROWS_AT;
  }

  /** Takes room in the rows and returns its offset. It may replace `bytes` and `view`. */
  reserve(byteLength: number): number {
    const at = this.at;
    const end = at + byteLength;
    if (end > this.capacity) this.grow(end);
    this.at = end;
    return at;
  }

  byte(value: number): void {
    const at = this.reserve(1);
    this.bytes[at] = value;
  }

  boolean(value: boolean): void {
    this.byte(value ? 1 : 0);
  }

  int32(value: number): void {
    const at = this.reserve(4);
    this.view.setInt32(at, value, true);
  }

  number(value: number): void {
    const at = this.reserve(8);
    this.view.setFloat64(at, value, true);
  }

  bigint(value: bigint): void {
    const fits = BigInt.asIntN(64, value) === value;
    this.boolean(fits);
    if (fits) {
      const at = this.reserve(8);
      this.view.setBigInt64(at, value, true);
    } else {
      this.boolean(value < 0n);
      this.string((value < 0n ? -value : value).toString(16));
    }
  }

  string(value: string): void {
    const length = value.length;
    if (length <= SHORT_STRING) {
      const at = this.reserve(length + 1);
      const bytes = this.bytes;
      let bits = 0;
      bytes[at] = length;
      for (let i = 0; i < length; i++) {
        const unit = value.charCodeAt(i);
        bits |= unit;
        bytes[at + 1 + i] = unit;
      }
      if (bits <= 0xff) return;
      this.at = at;
    }
    this.stringInText(value);
  }

  blob(value: Uint8Array): void {
    const parcel = this.loans.tryParcel(value, this.at);
    this.int32(parcel === null ? value.length : PARCEL);
    if (parcel !== null) return void this.number(parcel.id);
    const at = this.reserve(value.length);
    copyInto(this.bytes, at, value, 0, value.length);
  }

  /** Takes back all that was written since `at` and `size` had these values. */
  rewind(at: number, size: number): void {
    this.at = at;
    this.textUnits = size - at;
    this.text = { joined: this.text.joined.slice(0, this.textUnits) };
    this.loans.rewind(at);
    if (this.shapes.length > 0) this.shapes.length = 0;
  }

  /** Ends the batch and returns its exact length, for `copyTo`. */
  seal(): number {
    this.loans.seal();
    this.wide = this.textUnits > 0 && BEYOND_LATIN1.test(this.text.joined);
    this.view.setInt32(ROW_BYTES_AT, this.at - ROWS_AT, true);
    this.view.setInt32(TEXT_UNITS_AT, this.textUnits, true);
    this.view.setInt32(WIDE_AT, this.wide ? 1 : 0, true);
    return this.at + this.textUnits * (this.wide ? 2 : 1);
  }

  copyTo({ bytes }: Memory, offset: number): void {
    copyInto(bytes, offset, this.bytes, 0, this.at);
    if (this.textUnits > 0) bytes.write(this.text.joined, offset + this.at, this.wide ? 'utf16le' : 'latin1');
  }

  reset(): void {
    this.rewind(ROWS_AT, ROWS_AT);
    if (this.capacity > KEPT_CAPACITY) this.resize(FIRST_CAPACITY);
  }

  private stringInText(value: string): void {
    const at = this.reserve(5);
    this.bytes[at] = IN_TEXT;
    this.view.setInt32(at + 1, value.length, true);
    this.text.joined += value;
    this.textUnits += value.length;
  }

  private grow(end: number): void {
    this.resize(Math.max(end + FIRST_CAPACITY, this.capacity * 2));
  }

  private resize(capacity: number): void {
    const { bytes, view } = memoryOf(takeScratch(capacity));
    this.bytes.copy(bytes, 0, 0, this.at);
    returnScratch(this.bytes);
    this.bytes = bytes;
    this.view = view;
    this.capacity = capacity;
  }
}
