// A batch is what a BatchWriter gathers and a BatchReader takes apart. Integers are little-endian.
//
//   0           4           8      12                12 + rowBytes
//   ┌───────────┬───────────┬──────┬─────────────────┬────────────────────────────────┐
//   │ rowBytes  │ textUnits │ wide │ rows            │ text: Latin-1, or UTF-16 if wide │
//   └───────────┴───────────┴──────┴─────────────────┴────────────────────────────────┘
//
// Rows hold the values in the order in which they were written. A short Latin-1 string is its length in one byte
// and then its characters. Any other is IN_TEXT and a 32-bit length, and its characters are the next ones in the
// text. The text moves in one native call per batch, and UTF-16 keeps lone surrogates as they are.
//
// A blob is a 32-bit length and then its bytes. Between threads, a long one is a parcel: its bytes are in a block that
// the receiver will own, and the rows hold PARCEL and the block's id, a 64-bit float.

export const ROW_BYTES_AT = 0;
export const TEXT_UNITS_AT = 4;
export const WIDE_AT = 8;
export const ROWS_AT = 12;

/** V8 copies a substring up to this length. A longer one points into its parent, and keeps it alive. */
export const SHORT_STRING = 12;
export const IN_TEXT = 255;
export const PARCEL = -2;

/** Buffer's own transcoders, without the encoding lookup that `write` and `toString` put in front of them. */
export interface Bytes extends Buffer {
  latin1Slice(start: number, end: number): string;
  ucs2Slice(start: number, end: number): string;
}

/** A buffer and a DataView of the very same bytes. */
export interface Memory {
  readonly bytes: Bytes;
  readonly view: DataView;
}

export function memoryOf(bytes: Buffer): Memory {
  return { bytes: bytes as Bytes, view: new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength) };
}
