import { WaterspoutError } from '../base/errors.js';
import { messageOf, preview } from '../base/preview.js';
import { isThenable } from '../base/promises.js';
import type { BoltNode } from '../topology/graph.js';
import { nameOf } from '../topology/refusal.js';

export type Listener = (tuple: unknown) => unknown;

/** The bolt behind `topology.output`. Every listener gets every tuple, and with none the tuples wait. */
export class OutputPort {
  /** Called whenever it comes to have tuples and no listener. */
  onUnheard = () => {};
  private listeners: readonly { readonly listener: Listener }[] = [];
  private arrival: PromiseWithResolvers<void> | null = null;
  /** Acked already, by a reader that left without reading them. */
  private unread: unknown[] = [];
  /** A new listener's way through `unread`. */
  private catchingUp: Promise<void> | null = null;

  constructor(
    private readonly node: BoltNode,
    private readonly fail: (error: unknown) => void,
  ) {}

  get isUnheard(): boolean {
    return this.listeners.length === 0 && (this.arrival !== null || this.unread.length > 0);
  }

  /** Resolves when the listeners have been given all that an earlier one left unread. */
  async caughtUp(): Promise<void> {
    await this.catchingUp;
  }

  /** Returns the way to leave. That takes the tuples that the listener was given and has not used. */
  subscribe(listener: Listener): (unused?: readonly unknown[]) => void {
    if (typeof listener !== 'function') {
      throw new WaterspoutError(
        'INVALID_OPTION',
        `A listener to ${nameOf(this.node)} must be a function, not ${preview(listener)}`,
      );
    }
    const subscription = { listener };
    this.listeners = [...this.listeners, subscription];
    if (this.unread.length > 0) this.catchingUp ??= this.catchUp();
    this.arrival?.resolve();
    this.arrival = null;
    return (unused = []) => {
      this.listeners = this.listeners.filter((other) => other !== subscription);
      if (this.listeners.length === 0) this.unread = [...unused, ...this.unread];
      if (this.isUnheard) this.onUnheard();
    };
  }

  execute(tuple: unknown): unknown {
    if (this.catchingUp !== null) return this.catchingUp.then(() => this.execute(tuple));
    if (this.listeners.length > 0) return this.deliver(tuple);
    this.arrival = Promise.withResolvers<void>();
    this.onUnheard();
    return this.arrival.promise.then(() => this.execute(tuple));
  }

  async close(): Promise<void> {
    // These tuples have been acked, so no drain has waited for them.
    if (this.catchingUp !== null) await this.catchingUp;
    if (this.isUnheard) this.fail(this.unheardError());
  }

  unheardError(): WaterspoutError {
    return new WaterspoutError(
      'FATAL',
      `${nameOf(this.node)} has tuples and no listener, and the run is at its end. Read it with app.subscribe or app.readable`,
    );
  }

  private deliver(tuple: unknown): unknown {
    const { listeners } = this;
    if (listeners.length === 1) return listeners[0].listener.call(undefined, tuple);
    const results = listeners.map(({ listener }) => attempt(listener, tuple));
    return results.some(isThenable) ? allOver(results) : undefined;
  }

  private async catchUp(): Promise<void> {
    try {
      // The first await lets `subscribe` return before its listener is called.
      for (await undefined; this.unread.length > 0 && this.listeners.length > 0;)
        await this.deliver(this.unread.shift());
    } catch (cause) {
      this.fail(
        new WaterspoutError('FATAL', `A listener to ${nameOf(this.node)} failed: ${messageOf(cause)}`, { cause }),
      );
    }
    this.catchingUp = null;
  }
}

/** So that one listener's throw keeps the tuple from no other. */
function attempt(listener: Listener, tuple: unknown): unknown {
  try {
    return listener(tuple);
  } catch (error) {
    return Promise.reject(error);
  }
}

/** Rejects as the first that does, but only once all have settled, so that the slowest still sets the pace. */
async function allOver(results: readonly unknown[]): Promise<void> {
  for (const result of await Promise.allSettled(results)) if (result.status === 'rejected') throw result.reason;
}
