import { systemClock } from '../base/clock.js';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { BatchReader } from '../codec/batch-reader.js';
import type { Escrow } from '../codec/blocks.js';
import type { Fields, Tuple } from '../codec/fields.js';
import type { Schema } from '../codec/schema.js';
import { returnScratch } from '../codec/scratch.js';
import type { FrameHandler, FrameReceiver } from '../link/link.js';
import { compileDecoder, type Decoder, type Handler, malformed } from './code.js';
import { BALLAST_TAG } from './frame-tags.js';
import type { Step, WaitLoop } from './wait-loop.js';

export interface Reader<F extends Fields> extends AsyncIterable<Tuple<F>> {
  /** Resolves when every writer has closed. If one died, it rejects after the last tuple. It awaits the handler's promises. */
  forEach(handler: Handler<Tuple<F>>): Promise<void>;
}

/** Where a reader's frames come from: a ring for each writer, or a socket. */
export interface Inlet {
  readonly loop: WaitLoop;
  readonly receivers: readonly FrameReceiver[];
  /** Present if the writers share this thread's memory. */
  readonly escrow?: Escrow;
  /** True once nothing more will arrive. */
  hasEnded(): boolean;
  /** Throws unless the end was a clean one. */
  check(): void;
  /** Lets go of everything. `isDrained` says that the reader has finished with every tuple that arrived. */
  close(isDrained: boolean): void;
}

/** A busy reader gives the event loop a turn this often. */
const TURN_MS = 1;
/** Tuples between looks at the clock. It begins each turn at 1 and doubles, so a slow handler is soon noticed. */
const LONGEST_STRIDE = 1024;

export class ChannelReader<F extends Fields> implements Reader<F> {
  private readonly batch = new BatchReader();
  private readonly decoder: Decoder<Tuple<F>>;
  /** The receiver that the batch came from. They take turns, a batch each. */
  private current = 0;
  /** What the handler has returned for the latest tuple, until that is awaited. */
  private handling: PromiseLike<unknown> | null = null;
  private isStarted = false;
  private isDrained = false;

  constructor(
    schema: Schema,
    private readonly inlet: Inlet,
  ) {
    this.batch.escrow = inlet.escrow ?? null;
    this.decoder = compileDecoder(schema, this.batch);
  }

  async forEach(handler: Handler<Tuple<F>>): Promise<void> {
    if (typeof handler !== 'function') throw new TypeError(`forEach takes a function, not ${preview(handler)}`);
    this.start();
    try {
      while (!this.isDrained) {
        await this.inlet.loop.until(() => this.deliver(handler));
        await this.awaitHandler(handler);
      }
      this.inlet.check();
    } finally {
      this.close();
    }
  }

  /** A generator's `yield` costs several tuples' decoding, so only the first of each batch comes through one. */
  [Symbol.asyncIterator](): AsyncIterableIterator<Tuple<F>> {
    const { batch, decoder } = this;
    const tuples = this.iterate();
    let unanswered = 0;
    let isInBatch = false;
    const ask = async (answer: Promise<IteratorResult<Tuple<F>>>) => {
      isInBatch = false;
      unanswered++;
      const result = await answer;
      isInBatch = --unanswered === 0 && !result.done;
      return result;
    };
    return {
      next() {
        if (!isInBatch || batch.isDone) return ask(tuples.next());
        try {
          return Promise.resolve({ value: decoder.read(), done: false });
        } catch (error) {
          return ask(tuples.throw(error));
        }
      },
      return: (value) => {
        // A generator that has not begun skips its `finally`.
        if (!this.isStarted) {
          this.start();
          this.close();
        }
        return ask(tuples.return(value));
      },
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }

  private async *iterate(): AsyncGenerator<Tuple<F>> {
    const { batch, decoder, inlet } = this;
    const step: Step = () => (this.hasTuple() || this.isDrained ? 'done' : 'idle');
    this.start();
    try {
      while (!this.isDrained) {
        await inlet.loop.until(step);
        const turnEndsAtMs = systemClock.now() + TURN_MS;
        while (this.hasTuple()) {
          while (!batch.isDone) yield decoder.read();
          // Only now has the loop's body finished with the last tuple.
          this.release();
          if (systemClock.now() > turnEndsAtMs) break;
        }
      }
      inlet.check();
    } finally {
      this.close();
    }
  }

  private start(): void {
    if (this.isStarted) {
      throw new WaterspoutError(
        'INVALID_OPTION',
        'This reader is already being read, or has been. For two consumers, name two readers in the option readers',
      );
    }
    this.isStarted = true;
  }

  private deliver(handler: Handler<Tuple<F>>): ReturnType<Step> {
    if (!this.hasTuple()) return this.isDrained ? 'done' : 'idle';
    const turnEndsAtMs = systemClock.now() + TURN_MS;
    let stride = 1;
    do {
      this.handling = this.decoder.deliver(handler, stride);
      if (this.handling !== null) return 'done';
      if (this.batch.isDone) this.release();
      stride = Math.min(stride * 2, LONGEST_STRIDE);
    } while (systemClock.now() < turnEndsAtMs && this.hasTuple());
    return 'worked';
  }

  /** Goes on for as long as the handler returns promises, but not past a turn or the end of the batch. */
  private async awaitHandler(handler: Handler<Tuple<F>>): Promise<void> {
    const turnEndsAtMs = systemClock.now() + TURN_MS;
    while (this.handling !== null) {
      await this.handling;
      const goesOn = !this.batch.isDone && systemClock.now() < turnEndsAtMs;
      this.handling = goesOn ? this.decoder.deliver(handler, 1) : null;
      if (this.handling === null && this.batch.isDone) this.release();
    }
  }

  private hasTuple(): boolean {
    if (!this.batch.isDone || this.tryOpenBatch()) return true;
    if (!this.inlet.hasEnded()) return false;
    // The last batch may have come between the two looks.
    this.isDrained = !this.tryOpenBatch();
    return !this.isDrained;
  }

  private tryOpenBatch(): boolean {
    const { receivers } = this.inlet;
    for (let tries = 0; tries < receivers.length; tries++) {
      this.current = (this.current + 1) % receivers.length;
      while (receivers[this.current].poll(this.openBatch, 1)) {
        if (!this.batch.isDone) return true;
        // Ballast, or a piece of a long frame, which has been copied.
        this.release();
      }
    }
    return false;
  }

  private readonly openBatch: FrameHandler = (tag, memory, offset, byteLength) => {
    if (tag === BALLAST_TAG && this.inlet.escrow) return;
    try {
      this.batch.open(memory, offset);
      this.batch.checkHeader(offset + byteLength);
    } catch (error) {
      throw malformed(error);
    }
  };

  private release(): void {
    returnScratch(this.batch.bytes);
    this.batch.close();
    this.inlet.receivers[this.current].release();
  }

  /** A batch that was left halfway is never released, so no follower sees it. */
  private close(): void {
    this.batch.close();
    this.inlet.close(this.isDrained);
  }
}
