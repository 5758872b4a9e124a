import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { type Coordinator, DEFAULT_STOP_MS } from '../control/coordinator.js';
import type { Metrics } from '../metrics/collector.js';

/** A running topology. */
export interface App extends AsyncDisposable {
  /** The executor threads that it runs on. 0 if every task runs on the caller's thread. */
  readonly threads: number;
  /** Resolves after `stop`, or once every spout has ended and all is drained. Rejects on a fatal error. */
  readonly done: Promise<void>;
  /** Pauses the spouts. Bolts, acks and timeouts go on. */
  deactivate(): Promise<void>;
  activate(): Promise<void>;
  /** Works while a thread is stuck, and after the run. */
  metrics(): Promise<Metrics>;
  /** Stops the spouts, drains, runs `finish` and `close`. Rejects at the deadline (default 30 s), naming what was left. */
  stop(options?: { timeoutMs?: number }): Promise<void>;
}

export function createApp(coordinator: Coordinator, threads: number): App {
  const stop: App['stop'] = async ({ timeoutMs = DEFAULT_STOP_MS } = {}) => {
    if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0)) {
      throw new WaterspoutError(
        'INVALID_OPTION',
        `stop's timeoutMs must be a number from 0, or Infinity, not ${preview(timeoutMs)}`,
      );
    }
    coordinator.stop(timeoutMs);
    await coordinator.done;
  };
  return {
    threads,
    done: coordinator.done,
    deactivate: () => coordinator.setActive(false),
    activate: () => coordinator.setActive(true),
    metrics: async () => coordinator.collector.read(),
    stop,
    [Symbol.asyncDispose]: () => stop(),
  };
}
