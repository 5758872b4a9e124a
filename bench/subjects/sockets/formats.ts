// Two hand-written formats for a batch of samples. In both, a row is id and level as doubles and a 16-bit length.

import type { Sample } from '../shared/samples.js';

export const ROW_BYTES = 18;

export interface Format {
  /** Writes `count` samples from `at`, and returns where they end. */
  encode(bytes: Buffer, at: number, count: number, next: () => Sample): number;
  decode(bytes: Buffer, at: number, end: number, count: number, tally: { add(sample: Sample): void }): void;
}

/** Buffer's own transcoders, which spare the peers the encoding lookup of `write` and `toString`. */
interface Fast extends Buffer {
  utf8Write(text: string, at: number): number;
  utf8Slice(start: number, end: number): string;
}

const viewOf = (bytes: Buffer) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function writeRow(view: DataView, at: number, { id, level }: Sample, length: number): void {
  view.setFloat64(at, id, true);
  view.setFloat64(at + 8, level, true);
  view.setUint16(at + 16, length, true);
}

function readRow(view: DataView, at: number, name: string): Sample {
  return { name, id: view.getFloat64(at, true), level: view.getFloat64(at + 8, true) };
}

/** Each row is followed by its name in UTF-8. */
const binary: Format = {
  encode(bytes, at, count, next) {
    const view = viewOf(bytes);
    for (; count > 0; count--) {
      const sample = next();
      const length = (bytes as Fast).utf8Write(sample.name, at + ROW_BYTES);
      writeRow(view, at, sample, length);
      at += ROW_BYTES + length;
    }
    return at;
  },
  decode(bytes, at, _end, count, tally) {
    const view = viewOf(bytes);
    for (; count > 0; count--) {
      const end = at + ROW_BYTES + view.getUint16(at + 16, true);
      tally.add(readRow(view, at, (bytes as Fast).utf8Slice(at + ROW_BYTES, end)));
      at = end;
    }
  },
};

/** All the rows, and then all the names as one string in UTF-8. Any name that is kept pins the whole of it. */
const oneString: Format = {
  encode(bytes, at, count, next) {
    const view = viewOf(bytes);
    let text = '';
    for (; count > 0; count--, at += ROW_BYTES) {
      const sample = next();
      writeRow(view, at, sample, sample.name.length);
      text += sample.name;
    }
    return at + (bytes as Fast).utf8Write(text, at);
  },
  decode(bytes, at, end, count, tally) {
    const view = viewOf(bytes);
    const text = (bytes as Fast).utf8Slice(at + count * ROW_BYTES, end);
    for (let start = 0; count > 0; count--, at += ROW_BYTES) {
      const stop = start + view.getUint16(at + 16, true);
      tally.add(readRow(view, at, text.substring(start, stop)));
      start = stop;
    }
  },
};

export const FORMATS = { binary, oneString };
