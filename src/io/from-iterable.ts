import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { Context, Emit, Fields, None, SourceOptions, SpoutDefinition, SpoutOut } from '../index.js';

type Items<F extends Fields> = Iterable<Emit<F>> | AsyncIterable<Emit<F>>;
type Out<F extends Fields> = SpoutOut<F, None, unknown>;
type Step<F extends Fields> = IteratorResult<Emit<F>>;

/** One task that emits a tracked tuple for each item. An item's message id is its index. */
export function fromIterable<const F extends Fields>(
  output: F,
  source: (context: Context) => Items<F>,
  options: SourceOptions = {},
): SpoutDefinition<F, None, unknown> {
  if (typeof source !== 'function') {
    throw invalid(`fromIterable takes a function, such as () => items, but was given ${preview(source)}`);
  }
  return {
    ...options,
    output,
    fixedParallelism: true,
    open: (context) => new IterableTask(source(context), context.signal),
  };
}

class IterableTask<F extends Fields> {
  private readonly iterator: Iterator<Emit<F>> | AsyncIterator<Emit<F>>;
  private readonly isAsync: boolean;
  private index = 0;
  /** `waiting` is for an item of an async iterator. One that is `over` has ended, thrown or been told to return. */
  private state: 'ready' | 'waiting' | 'over' = 'ready';

  constructor(
    items: Items<F>,
    private readonly signal: AbortSignal,
  ) {
    if (typeof items !== 'object' || items === null || !(Symbol.asyncIterator in items || Symbol.iterator in items)) {
      throw invalid(`fromIterable's function must return an iterable or an async iterable, not ${preview(items)}`);
    }
    this.isAsync = Symbol.asyncIterator in items;
    this.iterator = Symbol.asyncIterator in items ? items[Symbol.asyncIterator]() : items[Symbol.iterator]();
  }

  nextTuple(out: Out<F>): Promise<void> | undefined {
    if (this.isAsync) return this.awaitItem(out);
    let step: Step<F>;
    try {
      step = this.iterator.next() as Step<F>;
    } catch (error) {
      return void this.onThrow(error, out);
    }
    return void this.onStep(step, out);
  }

  close(): unknown {
    const { state } = this;
    this.state = 'over';
    if (state === 'over') return;
    const returned = this.iterator.return?.();
    if (state === 'ready') return returned;
    // A generator returns only after the item that it is waiting for, which may never come.
    Promise.resolve(returned).catch(() => {});
  }

  private async awaitItem(out: Out<F>): Promise<void> {
    let step: Step<F>;
    this.state = 'waiting';
    try {
      step = await this.iterator.next();
    } catch (error) {
      return this.onThrow(error, out);
    }
    if (this.state !== 'waiting') return;
    this.state = 'ready';
    this.onStep(step, out);
  }

  private onStep(step: Step<F>, out: Out<F>): void {
    if (step.done) {
      this.state = 'over';
      out.end();
      return;
    }
    try {
      out.emit(step.value, this.index++);
    } catch (error) {
      // An item that comes once a stop has drained is one too late, which is no failure.
      if (!(error instanceof WaterspoutError && error.code === 'STOPPED')) out.end(error);
    }
  }

  private onThrow(error: unknown, out: Out<F>): void {
    // A source that was given `signal` throws when it is aborted, and that is no failure.
    const stopped = this.state === 'over' || this.signal.aborted;
    this.state = 'over';
    if (!stopped) out.end(error ?? new WaterspoutError('FATAL', `fromIterable's source threw ${preview(error)}`));
  }
}

function invalid(message: string): WaterspoutError {
  return new WaterspoutError('INVALID_TOPOLOGY', message);
}
