import { TextDecoder } from 'node:util';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';

export const NOT_FOUND = -1;
/** The most that a byte-order mark and a line ending add to a line, in any encoding. */
export const MAX_FRAMING_BYTES = 6;

const LINE_FEED = 0x0a;
export const CARRIAGE_RETURN = 0x0d;
const BYTE_ORDER_MARKS: Readonly<Record<string, readonly number[]>> = {
  'utf-8': [0xef, 0xbb, 0xbf],
  'utf-16le': [0xff, 0xfe],
  'utf-16be': [0xfe, 0xff],
};

/**
 * Finds line ends in bytes that are not decoded yet. In every encoding that `TextDecoder` knows, a line feed is one
 * code unit that is part of no other character. Every index given or returned is at the edge of a unit.
 */
export class Encoding {
  readonly name: string;
  readonly unitBytes: number;
  /** False if the meaning of a line depends on the lines before it, so that decoding cannot begin midway. */
  readonly splittable: boolean;
  private readonly bigEndian: boolean;

  constructor(label: string) {
    this.name = nameOf(label);
    this.unitBytes = this.name.startsWith('utf-16') ? 2 : 1;
    this.splittable = this.name !== 'iso-2022-jp';
    this.bigEndian = this.name === 'utf-16be';
  }

  /** The index after the first line feed at or after `start`. */
  nextLineEnd(bytes: Uint8Array, start: number): number {
    return this.indexAfter(LINE_FEED, bytes, start);
  }

  /** True if there is no line feed, and text follows a carriage return. */
  hasOnlyReturns(bytes: Uint8Array): boolean {
    if (this.nextLineEnd(bytes, 0) !== NOT_FOUND) return false;
    const end = this.indexAfter(CARRIAGE_RETURN, bytes, 0);
    return end !== NOT_FOUND && end < bytes.length;
  }

  /** The index after the last line feed between `start` and `end`. */
  lastLineEnd(bytes: Uint8Array, start: number, end: number): number {
    const unitBytes = this.unitBytes;
    for (let index = end - unitBytes; index >= start; index -= unitBytes) {
      if (this.unitAt(bytes, index) === LINE_FEED) return index + unitBytes;
    }
    return NOT_FOUND;
  }

  /** Where the whole lines from `start` that fit in `sizeBytes` end, or the first line if none fits. */
  endOfLines(bytes: Uint8Array, start: number, sizeBytes: number): number {
    if (start + sizeBytes >= bytes.length) return bytes.length;
    let end = this.lastLineEnd(bytes, start, start + sizeBytes);
    if (end === NOT_FOUND) end = this.nextLineEnd(bytes, start + sizeBytes);
    return end === NOT_FOUND ? bytes.length : end;
  }

  /** The size of a line without its ending. */
  contentBytes(line: Uint8Array): number {
    let end = line.length;
    for (const unit of [LINE_FEED, CARRIAGE_RETURN]) {
      if (this.unitAt(line, end - this.unitBytes) === unit) end -= this.unitBytes;
    }
    return end;
  }

  /** The size of the byte-order mark that `bytes` begin with, or 0. */
  markBytes(bytes: Uint8Array): number {
    const mark = BYTE_ORDER_MARKS[this.name] ?? [];
    return mark.every((byte, index) => bytes[index] === byte) ? mark.length : 0;
  }

  /** For one text, given in order and in whole lines. It throws on bytes that do not fit. */
  decoder(): (lines: Uint8Array) => string {
    const decoder = new TextDecoder(this.name, { fatal: true, ignoreBOM: true });
    // `stream` would turn off Node's fast path for UTF-8.
    if (this.name === 'utf-8') return (lines) => decoder.decode(lines);
    // It carries the shift state of ISO-2022-JP.
    return (lines) => {
      const text = decoder.decode(lines, { stream: true });
      return text.endsWith('\n') ? text : text + decoder.decode();
    };
  }

  private indexAfter(unit: number, bytes: Uint8Array, start: number): number {
    const unitBytes = this.unitBytes;
    for (let end = start + unitBytes; end <= bytes.length; end += unitBytes) {
      if (this.unitAt(bytes, end - unitBytes) === unit) return end;
    }
    return NOT_FOUND;
  }

  private unitAt(bytes: Uint8Array, index: number): number {
    if (this.unitBytes === 1) return bytes[index];
    return this.bigEndian ? (bytes[index] << 8) | bytes[index + 1] : bytes[index] | (bytes[index + 1] << 8);
  }
}

function nameOf(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new WaterspoutError(
      'INVALID_OPTION',
      `encoding must be a TextDecoder label, such as 'utf-8', 'utf-16le' or 'windows-1252', but is ${preview(label)}`,
    );
  }
}
