import { isAscii, isUtf8, transcode } from 'node:buffer';
import { Encoding } from './encoding.js';

/** Whoever keeps a line, or a word of it, keeps its window alive. A longer line is a window by itself. */
export const WINDOW_STRING_BYTES = 1024;

const NARROW = new Encoding('utf-8');
const WIDE = new Encoding('utf-16le');

/** Whole lines of UTF-8, checked and converted in one go, which is several times faster than a window at a time. */
export class Utf8Stretch {
  private units: Buffer = Buffer.alloc(0);
  private encoding = NARROW;
  private at = 0;

  get isDone(): boolean {
    return this.at === this.units.length;
  }

  /** False if they are not valid. */
  tryLoad(lines: Buffer): boolean {
    const isNarrow = isAscii(lines);
    if (!isNarrow && !isUtf8(lines)) return false;
    this.units = isNarrow ? lines : transcode(lines, 'utf8', 'utf16le');
    this.encoding = isNarrow ? NARROW : WIDE;
    this.at = 0;
    return true;
  }

  nextWindow(): string {
    const { units, encoding, at } = this;
    this.at = encoding.endOfLines(units, at, WINDOW_STRING_BYTES);
    return units.toString(encoding === NARROW ? 'latin1' : 'utf16le', at, this.at);
  }
}
