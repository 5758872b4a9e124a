import { open } from 'node:fs/promises';
import { type Block, BlockCutter, type TextFormat } from './block-cutter.js';
import { fileChunks } from './chunks.js';
import { ReadBuffers } from './read-buffers.js';
import { assertIntact, cannotRead, type Source } from './sources.js';
import { StreamReader } from './stream-reader.js';
import { firstTask, type Stripe, stripesOf, type Task, WHOLE } from './stripes.js';

export interface SourceBlock extends Block {
  readonly source: Source;
  /** Where its file begins, were all the files laid end to end. */
  readonly origin: number;
}

/** Lines that begin at or after this byte of this file, and those of later files. */
export interface Position {
  readonly fileIndex: number;
  readonly offset: number;
  /** That file's, if an earlier task has settled it. */
  readonly origin?: number | undefined;
}

/** Reads one task's share of the files, with one descriptor open at a time. */
export class ShareReader {
  /** Takes back each block's bytes, once they have been read. */
  readonly buffers = new ReadBuffers();
  readonly streams: StreamReader;

  constructor(
    private readonly sources: readonly Source[],
    private readonly format: TextFormat,
    private readonly task: Task,
    private readonly signal: AbortSignal,
  ) {
    this.streams = new StreamReader(format, signal);
  }

  async *blocks(from: Position): AsyncGenerator<SourceBlock, void> {
    let origin = 0;
    for (const source of this.sources) {
      if (source.index === from.fileIndex) origin = from.origin ?? origin;
      let sizeBytes = source.sizeBytes;
      try {
        for await (const { offset, bytes } of this.blocksOf(source, from)) {
          sizeBytes = Math.max(sizeBytes, offset + bytes.length);
          yield { source, origin, offset, bytes };
        }
      } catch (error) {
        throw cannotRead('FATAL', source.path, error);
      }
      origin += sizeBytes;
    }
  }

  private async *blocksOf(source: Source, from: Position): AsyncGenerator<Block> {
    if (source.index < from.fileIndex) return;
    if (source.kind === 'splittable') {
      yield* this.readFile(source, this.stripesFrom(source, source.index === from.fileIndex ? from.offset : 0));
    } else if (firstTask(source.index, this.task.parallelism) === this.task.taskIndex) {
      if (source.kind === 'sequential') yield* this.readFile(source, [WHOLE]);
      else yield* this.streams.blocks(source.path);
    }
  }

  private *stripesFrom(source: Source, offset: number): Generator<Stripe> {
    const unitOffset = offset + (offset % this.format.encoding.unitBytes);
    for (const { start, end } of stripesOf(source.index, this.sources.length, this.task)) {
      if (end > unitOffset) yield { start: Math.max(start, unitOffset), end };
    }
  }

  private async *readFile(source: Source, stripes: Iterable<Stripe>): AsyncGenerator<Block> {
    const file = await open(source.path);
    try {
      assertIntact(source, await file.stat());
      for (const stripe of stripes) {
        const cutter = new BlockCutter(stripe, this.format);
        const expectedEnd = Math.min(stripe.end, Math.max(stripe.start, source.sizeBytes));
        yield* cut(fileChunks(file.fd, cutter.readFrom, expectedEnd, this.buffers, this.signal), cutter);
        const fileEnded = !cutter.done;
        if (fileEnded) break;
      }
      assertIntact(source, await file.stat());
    } finally {
      await file.close();
    }
  }
}

async function* cut(chunks: AsyncIterable<Buffer>, cutter: BlockCutter): AsyncGenerator<Block> {
  for await (const chunk of chunks) {
    yield* cutter.push(chunk);
    if (cutter.done) break;
  }
  yield* cutter.flush();
}
