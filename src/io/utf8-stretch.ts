import { isAscii, isUtf8, transcode } from 'node:buffer';
import { CARRIAGE_RETURN } from './encoding.js';

/** Whoever keeps a line, or a word of it, keeps its window alive. A longer line is a window by itself. */
export const WINDOW_STRING_BYTES = 1024;

/** What `toString` calls, once it has checked its arguments. */
interface Units extends Buffer {
  latin1Slice(start: number, end: number): string;
  ucs2Slice(start: number, end: number): string;
}

/** `end` is at the line feed, or the end of the text. */
export function lineOf(text: string, start: number, end: number): string {
  return text.substring(start, end > start && text.charCodeAt(end - 1) === CARRIAGE_RETURN ? end - 1 : end);
}

/** Whole lines of UTF-8, checked and converted in one go, which is several times faster than a window at a time. */
export class Utf8Stretch {
  /** In the file, of the next line. */
  offset = 0;
  private endOffset = 0;
  /** Where the text begins in the file, which is after a byte-order mark. */
  private textOffset = 0;
  /** The text as ASCII, or else as UTF-16. */
  private units = Buffer.alloc(0) as Units;
  private isWide = false;
  /** If it is wide: a character for each of its bytes in the file, since a string is the quickest thing to search. */
  private stored = '';
  private window = '';
  /** In `units`. */
  private windowAt = 0;
  private windowIndex = 0;

  get isDone(): boolean {
    return this.offset >= this.endOffset;
  }

  /** False if they are not valid. The offsets take in a byte-order mark, and `lines` does not. */
  tryLoad(lines: Buffer, offset: number, endOffset: number): boolean {
    this.isWide = !isAscii(lines);
    if (this.isWide && !isUtf8(lines)) return false;
    this.units = (this.isWide ? transcode(lines, 'utf8', 'utf16le') : lines) as Units;
    this.stored = this.isWide ? lines.toString('latin1') : '';
    this.offset = lines.length === 0 ? endOffset : offset;
    this.endOffset = endOffset;
    this.textOffset = endOffset - lines.length;
    this.window = '';
    this.windowAt = this.windowIndex = 0;
    return true;
  }

  nextLine(): string {
    let end = this.window.indexOf('\n', this.windowIndex);
    if (end === -1) end = this.moveWindow();
    const { windowIndex: start, textOffset } = this;
    this.windowIndex = end + 1;
    const storedEnd = this.isWide ? this.stored.indexOf('\n', this.offset - textOffset) : this.windowAt + end;
    this.offset = storedEnd === -1 ? this.endOffset : textOffset + storedEnd + 1;
    return lineOf(this.window, start, end);
  }

  /** To begin with the next line. Returns where that ends. */
  private moveWindow(): number {
    const { units, isWide } = this;
    const unitBytes = isWide ? 2 : 1;
    this.windowAt += this.windowIndex * unitBytes;
    this.windowIndex = 0;
    this.decodeUpTo(Math.min(this.windowAt + WINDOW_STRING_BYTES, units.length));
    const end = this.window.indexOf('\n');
    if (end !== -1) return end;
    const lineFeedAt = units.indexOf('\n', this.windowAt, isWide ? 'utf16le' : 'latin1');
    this.decodeUpTo(lineFeedAt === -1 ? units.length : lineFeedAt);
    return this.window.length;
  }

  private decodeUpTo(end: number): void {
    this.window = this.isWide ? this.units.ucs2Slice(this.windowAt, end) : this.units.latin1Slice(this.windowAt, end);
  }
}
