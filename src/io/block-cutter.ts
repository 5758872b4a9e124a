import { type Encoding, MAX_FRAMING_BYTES, NOT_FOUND } from './encoding.js';
import type { Stripe } from './stripes.js';

/** Whole lines, not decoded yet. Only a file's last line, or one cut off for its length, has no line feed. */
export interface Block {
  /** Of its first byte, in the file. */
  readonly offset: number;
  readonly bytes: Buffer;
}

export interface TextFormat {
  readonly encoding: Encoding;
  readonly maxLineBytes: number;
}

const NO_BYTES = Buffer.alloc(0);

/** Turns chunks, cut anywhere, into the blocks of one stripe. A block that is a view of a chunk is its only one. */
export class BlockCutter {
  /** Where the first chunk must begin: one unit early, to see whether a line begins with the stripe. */
  readonly readFrom: number;
  /** It needs no more chunks. */
  done = false;

  private chunkOffset: number;
  /** Half of a UTF-16 unit. */
  private oddByte: Buffer = NO_BYTES;
  /** The line that the last chunk left unfinished, or null while that line belongs to an earlier stripe. */
  private open: { readonly offset: number; readonly pieces: Buffer[] } | null;

  constructor(
    private readonly stripe: Stripe,
    private readonly format: TextFormat,
  ) {
    this.readFrom = Math.max(0, stripe.start - format.encoding.unitBytes);
    this.chunkOffset = this.readFrom;
    this.open = stripe.start === 0 ? { offset: 0, pieces: [] } : null;
  }

  get isMidLine(): boolean {
    return this.open !== null && this.open.offset < this.chunkOffset + this.oddByte.length;
  }

  *push(bytes: Buffer): Generator<Block> {
    const chunk = this.wholeUnits(bytes);
    const firstEnd = this.format.encoding.nextLineEnd(chunk, 0);
    if (firstEnd === NOT_FOUND) {
      this.open?.pieces.push(chunk);
    } else {
      const lastEnd = this.lastOwnLineEnd(chunk);
      yield* this.closeLine(chunk.subarray(0, firstEnd));
      if (lastEnd > firstEnd) yield { offset: this.chunkOffset + firstEnd, bytes: chunk.subarray(firstEnd, lastEnd) };
      this.open = { offset: this.chunkOffset + lastEnd, pieces: [Buffer.from(chunk.subarray(lastEnd))] };
    }
    this.chunkOffset += chunk.length;
    const lineOffset = this.open?.offset ?? this.chunkOffset;
    const tooLong = this.chunkOffset - lineOffset > this.format.maxLineBytes + MAX_FRAMING_BYTES;
    this.done = lineOffset >= this.stripe.end || tooLong;
  }

  /** After the last chunk: the line with no ending, or enough of a line that is too long for it to be refused. */
  flush(): Generator<Block> {
    return this.closeLine(this.oddByte);
  }

  private *closeLine(rest: Buffer): Generator<Block> {
    if (this.open === null || this.open.offset >= this.stripe.end) return;
    const bytes = Buffer.concat([...this.open.pieces, rest]);
    if (bytes.length > 0) yield { offset: this.open.offset, bytes };
  }

  private lastOwnLineEnd(chunk: Buffer): number {
    const { encoding } = this.format;
    const lastUnit = this.stripe.end - encoding.unitBytes - this.chunkOffset;
    const end = lastUnit < chunk.length ? encoding.nextLineEnd(chunk, Math.max(0, lastUnit)) : NOT_FOUND;
    return end === NOT_FOUND ? encoding.lastLineEnd(chunk, 0, chunk.length) : end;
  }

  private wholeUnits(bytes: Buffer): Buffer {
    const joined = this.oddByte.length === 0 ? bytes : Buffer.concat([this.oddByte, bytes]);
    const end = joined.length - (joined.length % this.format.encoding.unitBytes);
    this.oddByte = Buffer.from(joined.subarray(end));
    return joined.subarray(0, end);
  }
}
