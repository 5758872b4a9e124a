import type { WaterspoutError } from '../base/errors.js';
import type { SpoutContext } from '../index.js';
import type { TextFormat } from './block-cutter.js';
import type { Checkpoints } from './checkpoints.js';
import { LineCursor } from './line-cursor.js';
import { isBadLine, lineNumberAt, placed } from './line-errors.js';
import { ReadAhead } from './read-ahead.js';
import type { ReadBuffers } from './read-buffers.js';
import { type Handover, handoverOf, placeAfter, placeOf, restoredPosition } from './resumption.js';
import { ShareReader, type SourceBlock } from './share-reader.js';
import type { Source } from './sources.js';
import type { StreamReader } from './stream-reader.js';

/** Two reads, each of which gives a block and the line that straddles its start. */
const BLOCKS_AHEAD = 4;

interface Output {
  readonly full: boolean;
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
export class FileTask<Out extends Output> {
  /** Left out unless there are checkpoints, so that the engine has nothing to call. */
  readonly ack?: (id: unknown) => void;
  /** Left out if some of its input can be read only once. */
  readonly handOver?: () => Handover;
  /** These two are left out unless some of it is used up by being read. */
  readonly activate?: () => void;
  readonly deactivate?: () => Promise<void>;
  private readonly stopping = new AbortController();
  private readonly blocks: ReadAhead<SourceBlock>;
  private readonly buffers: ReadBuffers;
  private block: SourceBlock | undefined;
  private cursor: LineCursor;
  private source: Source | undefined;
  private origin = 0;
  /** Lines with lower ids have been emitted. A file that cannot be split is read from its start, and they are skipped. */
  private nextId = 0;
  private counting: Promise<unknown> | undefined;
  private loading: Promise<void> | undefined;
  /** Its stream is paused, and all that was taken from it has been emitted. */
  private isCaughtUp = false;
  private hasEnded = false;

  constructor(
    sources: readonly Source[],
    private readonly format: TextFormat,
    private readonly emitLine: EmitLine<Out>,
    context: SpoutContext,
    private readonly out: Out,
    private readonly checkpoints: Checkpoints | undefined,
  ) {
    const reader = new ShareReader(sources, format, context, this.stopping.signal);
    const from = restoredPosition(context, sources);
    if (from.origin !== undefined) this.nextId = from.origin + from.offset;
    const hasPipe = sources.some(({ isUsedUp }) => isUsedUp);
    this.blocks = new ReadAhead(reader.blocks(from), hasPipe ? 0 : BLOCKS_AHEAD);
    this.buffers = reader.buffers;
    this.cursor = new LineCursor(format);
    if (checkpoints) this.ack = (id) => checkpoints.ack(id as number);
    if (sources.every(({ kind }) => kind !== 'stream')) this.handOver = () => this.handover(context, sources.length);
    if (hasPipe) {
      this.activate = () => reader.streams.resume();
      this.deactivate = () => this.catchUp(reader.streams);
    }
    context.signal.addEventListener('abort', () => this.stopping.abort(), { signal: this.stopping.signal });
  }

  get path(): string {
    return this.source?.path ?? '';
  }

  get offset(): number {
    return this.cursor.offset;
  }

  nextTuple(): Promise<void> | undefined {
    const { cursor, out } = this;
    try {
      for (let line = cursor.next(); line !== undefined; line = cursor.next()) {
        const id = this.origin + cursor.offset;
        if (id >= this.nextId && this.emitLine(line, id, out, this)) {
          this.nextId = id + 1;
          this.checkpoints?.sent(id);
          return undefined;
        }
      }
    } catch (error) {
      if (!isBadLine(error)) throw error;
      return this.refuseLine(error);
    }
    this.loading = this.loadBlock();
    return this.loading;
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.blocks.close(), this.counting]);
  }

  /** It goes on to emit, because the engine backs off from a spout whose promise brought no tuple. */
  private async loadBlock(): Promise<void> {
    const { signal } = this.stopping;
    let next: IteratorResult<SourceBlock>;
    try {
      next = await this.blocks.next();
    } catch (error) {
      return signal.aborted ? undefined : this.end(error);
    }
    if (signal.aborted) return;
    if (next.done) return this.end();
    this.isCaughtUp = next.value.bytes.length === 0;
    if (this.isCaughtUp) return;
    this.enter(next.value);
    return this.out.full ? undefined : this.nextTuple();
  }

  /** A stop may follow, and nobody can read those lines again. They are few, so it does not wait for room. */
  private async catchUp(streams: StreamReader): Promise<void> {
    streams.pause();
    this.isCaughtUp = false;
    await this.loading;
    const { signal } = this.stopping;
    while (this.source?.kind === 'stream' && !this.isCaughtUp && !this.hasEnded && !signal.aborted)
      await this.nextTuple();
  }

  private end(error?: unknown): void {
    this.hasEnded = true;
    this.out.end(error);
  }

  private handover(context: SpoutContext, files: number): Handover {
    const { source, origin } = this;
    const pending = this.checkpoints?.pending;
    if (this.hasEnded) return { place: placeAfter(files), pending };
    if (source !== undefined) return { place: placeOf({ source, origin }, this.nextId), origin, pending };
    // It has read nothing yet, and passes on what it was given.
    return { ...(handoverOf(context) ?? { place: context.restored as string | undefined }), pending };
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

  private async refuseLine(error: WaterspoutError): Promise<void> {
    const { path, offset } = this;
    let lineNumber: number | undefined = this.cursor.lineNumber;
    if (this.source?.kind === 'splittable') {
      // If the count fails or is stopped, the bad line is still reported.
      const counting = lineNumberAt(path, offset, this.format.encoding, this.stopping.signal).catch(() => undefined);
      this.counting = counting;
      lineNumber = await counting;
    }
    this.end(placed(error, { path, offset, lineNumber }));
  }
}
