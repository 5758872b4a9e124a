import type { WaterspoutError } from '../base/errors.js';
import type { SpoutContext } from '../index.js';
import type { TextFormat } from './block-cutter.js';
import { type Checkpoints, restoredPosition } from './checkpoints.js';
import { LineCursor } from './line-cursor.js';
import { isBadLine, lineNumberAt, placed } from './line-errors.js';
import { ReadAhead } from './read-ahead.js';
import type { ReadBuffers } from './read-buffers.js';
import { ShareReader, type SourceBlock } from './share-reader.js';
import type { Source } from './sources.js';

/** Two reads, each of which gives a block and the line that straddles its start. */
const BLOCKS_AHEAD = 4;

export interface Ending {
  end(error?: unknown): void;
}

/** Emits one tuple for a line, or returns false to skip it. `place` is that line's, during the call. */
export type EmitLine<Out> = (
  line: string,
  id: number,
  out: Out,
  place: { readonly path: string; readonly offset: number },
) => boolean;

/** One task of a file spout. A line's message id is its byte offset, were all the files laid end to end. */
export class FileTask<Out extends Ending> {
  /** Left out unless there are checkpoints, so that the engine has nothing to call. */
  readonly ack?: (id: unknown) => void;
  private readonly stopping = new AbortController();
  private readonly blocks: ReadAhead<SourceBlock>;
  private readonly buffers: ReadBuffers;
  private block: SourceBlock | undefined;
  private cursor: LineCursor;
  private source: Source | undefined;
  private origin = 0;
  private counting: Promise<unknown> | undefined;

  constructor(
    sources: readonly Source[],
    private readonly format: TextFormat,
    private readonly emitLine: EmitLine<Out>,
    context: SpoutContext,
    private readonly checkpoints: Checkpoints | undefined,
  ) {
    const reader = new ShareReader(sources, format, context, this.stopping.signal);
    this.blocks = new ReadAhead(reader.blocks(restoredPosition(context, sources)), BLOCKS_AHEAD);
    this.buffers = reader.buffers;
    this.cursor = new LineCursor(format);
    if (checkpoints) this.ack = (id) => checkpoints.ack(id as number);
    context.signal.addEventListener('abort', () => this.stopping.abort(), { signal: this.stopping.signal });
  }

  get path(): string {
    return this.source?.path ?? '';
  }

  get offset(): number {
    return this.cursor.offset;
  }

  nextTuple(out: Out): Promise<void> | undefined {
    const { cursor } = this;
    try {
      for (let line = cursor.next(); line !== undefined; line = cursor.next()) {
        const id = this.origin + cursor.offset;
        if (this.emitLine(line, id, out, this)) {
          this.checkpoints?.sent(id);
          return undefined;
        }
      }
    } catch (error) {
      if (!isBadLine(error)) throw error;
      return this.refuseLine(error, out);
    }
    return this.loadBlock(out);
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.blocks.close(), this.counting]);
  }

  /** It goes on to emit, because the engine backs off from a spout whose promise brought no tuple. */
  private async loadBlock(out: Out): Promise<void> {
    const { signal } = this.stopping;
    let next: IteratorResult<SourceBlock>;
    try {
      next = await this.blocks.next();
    } catch (error) {
      return signal.aborted ? undefined : out.end(error);
    }
    if (signal.aborted) return;
    if (next.done) return out.end();
    this.enter(next.value);
    return this.nextTuple(out);
  }

  private enter(block: SourceBlock): void {
    if (block.source !== this.source) {
      this.source = block.source;
      this.origin = block.origin;
      this.cursor = new LineCursor(this.format);
      this.checkpoints?.enter(block);
    }
    if (this.block) this.buffers.giveBack(this.block.bytes);
    this.block = block;
    this.cursor.load(block);
  }

  private async refuseLine(error: WaterspoutError, out: Out): Promise<void> {
    const { path, offset } = this;
    let lineNumber: number | undefined = this.cursor.lineNumber;
    if (this.source?.kind === 'splittable') {
      // If the count fails or is stopped, the bad line is still reported.
      const counting = lineNumberAt(path, offset, this.format.encoding, this.stopping.signal).catch(() => undefined);
      this.counting = counting;
      lineNumber = await counting;
    }
    out.end(placed(error, { path, offset, lineNumber }));
  }
}
