import { type Block, BlockCutter, type TextFormat } from './block-cutter.js';
import { Inlet } from './inlet.js';
import { LARGEST_READ_BYTES } from './read-buffers.js';
import { WHOLE } from './stripes.js';

const LEAST_READ_BYTES = 64;
const MOST_GROWTH = 4;
/** A read brings about what the task emits in this time, so a pause leaves slow bolts little more to do. */
const READ_WORTH_MS = 100;
/** The rest of a line is read a byte at a time, so as to take nothing of the next. */
const MOST_FINISHING_BYTES = 64 * 1024;
const CAUGHT_UP: Block = { offset: 0, bytes: Buffer.alloc(0) };

/** Reads input that can be read only once. What it has taken is lost unless it is emitted, so it takes little. */
export class StreamReader {
  private pausing = new AbortController();

  constructor(
    private readonly format: TextFormat,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.pause());
  }

  /** `blocks` goes on to the end of the line that it has begun, and then gives empty blocks. */
  pause(): void {
    this.pausing.abort();
  }

  resume(): void {
    if (this.pausing.signal.aborted) this.pausing = new AbortController();
  }

  /** The size of a read goes by how soon the next block is asked for. */
  async *blocks(path: string): AsyncGenerator<Block> {
    const cutter = new BlockCutter(WHOLE, this.format);
    const inlet = await Inlet.open(path, LEAST_READ_BYTES);
    try {
      while (!cutter.done) {
        const chunk = await inlet.read(this.pausing.signal);
        this.signal.throwIfAborted();
        if (chunk === null) {
          yield* finishLine(inlet, cutter);
          if (!cutter.done) yield CAUGHT_UP;
        } else if (chunk.length > 0) {
          const startMs = performance.now();
          yield* cutter.push(chunk);
          inlet.sizeBytes = sizeAfter(chunk.length, performance.now() - startMs);
        } else break;
      }
      yield* cutter.flush();
    } finally {
      await inlet.close();
    }
  }
}

function sizeAfter(readBytes: number, tookMs: number): number {
  const sizeBytes = Math.ceil(readBytes * Math.min(MOST_GROWTH, READ_WORTH_MS / tookMs));
  return Math.max(LEAST_READ_BYTES, Math.min(LARGEST_READ_BYTES, sizeBytes));
}

function* finishLine(inlet: Inlet, cutter: BlockCutter): Generator<Block> {
  for (let left = MOST_FINISHING_BYTES; left > 0 && cutter.isMidLine && !cutter.done; left--) {
    const byte = inlet.tryReadByte();
    if (byte.length === 0) return;
    yield* cutter.push(byte);
  }
}
