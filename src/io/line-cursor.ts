import { type ErrorCode, WaterspoutError } from '../base/errors.js';
import type { Block, TextFormat } from './block-cutter.js';
import type { Encoding } from './encoding.js';
import { lineOf, Utf8Stretch, WINDOW_STRING_BYTES } from './utf8-stretch.js';

/** A line is a slice of its window's text. A byte can become two bytes of string. */
const WINDOW_BYTES = WINDOW_STRING_BYTES / 2;
/** Little enough to stay in the cache, and for its converted copy to be collected young. */
const STRETCH_BYTES = 32 * 1024;

/** Decodes the blocks of one file, and steps through their lines. */
export class LineCursor {
  /** In the file, of the line that `next` last returned or refused. */
  offset = 0;
  /** That line's number among those that it has been given, from 1. */
  lineNumber = 0;

  private readonly encoding: Encoding;
  private readonly maxLineBytes: number;
  private readonly stretch = new Utf8Stretch();
  private decode: (lines: Uint8Array) => string;
  private windowBytes: number;
  private bytes: Buffer = Buffer.alloc(0);
  private blockOffset = 0;
  private byteIndex = 0;
  private windowEnd = 0;
  private text = '';
  private textIndex = 0;

  constructor({ encoding, maxLineBytes }: TextFormat) {
    this.encoding = encoding;
    this.maxLineBytes = maxLineBytes;
    this.decode = encoding.decoder();
    // A failed window is decoded again line by line, which a decoder with state cannot do.
    const windowBytes = encoding.splittable ? Math.min(WINDOW_BYTES, maxLineBytes) : 0;
    this.windowBytes = windowBytes - (windowBytes % encoding.unitBytes);
  }

  load({ offset, bytes }: Block): void {
    this.bytes = bytes;
    this.blockOffset = offset;
    this.windowEnd = 0;
  }

  /** The next line without its ending, or undefined when the block is used up. */
  next(): string | undefined {
    const { stretch } = this;
    if (stretch.isDone) return this.nextBeyondStretch();
    this.lineNumber++;
    this.offset = stretch.offset;
    return stretch.nextLine();
  }

  private nextBeyondStretch(): string | undefined {
    while (this.textIndex >= this.text.length) {
      if (this.windowEnd === this.bytes.length) return undefined;
      if (this.blockOffset + this.windowEnd === 0) this.checkEndings();
      if (this.tryStretch()) return this.next();
      this.decodeWindow();
    }
    const { text, textIndex: start, encoding } = this;
    let end = text.indexOf('\n', start);
    if (end === -1) end = text.length;
    this.textIndex = end + 1;
    this.lineNumber++;
    this.offset = this.blockOffset + this.byteIndex;
    // A character takes at least one unit, so this search has a step only for each extra byte of a wide character.
    this.byteIndex = encoding.nextLineEnd(this.bytes, this.byteIndex + (end - start) * encoding.unitBytes);
    return lineOf(text, start, end);
  }

  /** It leaves whatever may have to be refused to `decodeWindow`. */
  private tryStretch(): boolean {
    if (this.encoding.name !== 'utf-8') return false;
    const end = this.encoding.endOfLines(this.bytes, this.windowEnd, Math.min(STRETCH_BYTES, this.maxLineBytes));
    const lines = this.unreadUpTo(end);
    if (lines.length > this.maxLineBytes) return false;
    if (!this.stretch.tryLoad(lines, this.blockOffset + this.windowEnd, this.blockOffset + end)) return false;
    this.windowEnd = end;
    return true;
  }

  private decodeWindow(): void {
    const end = this.encoding.endOfLines(this.bytes, this.windowEnd, this.windowBytes);
    const window = this.unreadUpTo(end);
    this.offset = this.blockOffset + this.windowEnd;
    if (window.length > this.maxLineBytes) this.checkLength(window);
    try {
      this.text = this.decode(window);
    } catch {
      this.narrowDown();
      return;
    }
    this.textIndex = 0;
    this.byteIndex = this.windowEnd;
    this.windowEnd = end;
  }

  private unreadUpTo(end: number): Buffer {
    const { bytes, windowEnd: start } = this;
    return bytes.subarray(this.blockOffset + start === 0 ? this.encoding.markBytes(bytes) : start, end);
  }

  /** Goes on one line at a time, so that the lines before the bad one are read and the error has its exact place. */
  private narrowDown(): void {
    if (this.windowBytes === 0) {
      this.refuse(
        'INVALID_TUPLE',
        `the text is not valid ${this.encoding.name}. Set the option encoding to the one that it was saved in`,
      );
    }
    this.windowBytes = 0;
    this.decode = this.encoding.decoder();
  }

  /** For a file's first block. Otherwise all of a file from an old Mac program would pass for one line. */
  private checkEndings(): void {
    if (!this.encoding.hasOnlyReturns(this.bytes)) return;
    this.refuse(
      'INVALID_TUPLE',
      "its lines end in CR alone. Save it with LF or CRLF, or pipe it through tr '\\r' '\\n'",
    );
  }

  private checkLength(line: Uint8Array): void {
    if (this.encoding.contentBytes(line) <= this.maxLineBytes) return;
    this.refuse(
      'TOO_LARGE',
      `the line is longer than maxLineBytes (${this.maxLineBytes}). Raise that option, and maxTupleBytes if need be`,
    );
  }

  private refuse(code: ErrorCode, problem: string): never {
    this.lineNumber++;
    throw new WaterspoutError(code, problem);
  }
}
