import type { Readable, Writable } from 'node:stream';
import { checkChange } from '../base/check-options.js';
import { WaterspoutError } from '../base/errors.js';
import { isRecord } from '../base/is-record.js';
import type { Change } from '../base/options.js';
import { preview } from '../base/preview.js';
import type { Emit, Fields } from '../codec/fields.js';
import { type Coordinator, DEFAULT_STOP_MS } from '../control/coordinator.js';
import type { Metrics } from '../metrics/collector.js';
import type { ObserveOptions, Reading } from '../metrics/reading.js';
import type { Listener } from '../ports/output-port.js';
import type { Ports } from '../ports/ports.js';
import { Request } from '../ports/request.js';
import type { CallOptions } from '../ports/rpc-port.js';
import { readableOf, writableOf } from '../ports/streams.js';
import type { Input, Output, Rpc } from '../topology/ports.js';

interface TypedReadable<T> extends Readable {
  [Symbol.asyncIterator](): NodeJS.AsyncIterator<T>;
}

/** A running topology. */
export interface App extends AsyncDisposable {
  /** The executor threads that it runs on; for a peer other than worker 0, its own. 0 if every task runs on the caller's thread. */
  readonly threads: number;
  /** False while a thread, worker or link is being replaced, and from the start of a stop. */
  readonly isReady: boolean;
  /** Resolves after `stop`, or once every spout has ended and all is drained. Rejects on a fatal error. */
  readonly done: Promise<void>;
  /** Resolves when the tuple's tree is acked. Admitted in call order. A failure rejects this promise and no more. */
  send<F extends Fields>(input: Input<F>, tuple: Emit<F>): Promise<void>;
  /** Untracked, and false when the input is full. */
  offer<F extends Fields>(input: Input<F>, tuple: Emit<F>): boolean;
  /** Resolves with every reply once the tree is complete. A call past its deadline is not started. */
  call<Q, R>(rpc: Rpc<Q, R>, request: NoInfer<Q>, options?: CallOptions): Promise<R[]>;
  /** The listener acts as a bolt's `execute`. Until there is one, tuples stay pending. Returns the way to leave. */
  subscribe<T>(output: Output<T>, listener: (tuple: T) => unknown): () => void;
  /** It ends, or fails, with the run. */
  readable<T>(output: Output<T>): TypedReadable<T>;
  /** It finishes when all that was written is acked, and leaves the input open. */
  writable<F extends Fields>(input: Input<F>): Writable;
  /** Pauses the spouts and inputs. Bolts, acks and timeouts go on. */
  deactivate(): Promise<void>;
  activate(): Promise<void>;
  /**
   * Changes the numbers of tasks, threads and workers. It loses nothing, or is refused and changes nothing. It replaces
   * only tasks that are `restartable`, use `state`, or have `handOver`. It gives up after `timeoutMs` (default 30 s).
   */
  rebalance(change: Change, options?: { timeoutMs?: number }): Promise<void>;
  /** Works while a thread is stuck, and after the run. */
  metrics(): Promise<Metrics>;
  /** Every task, edge, thread and worker in detail. Times and keys are sampled from the first call until 150 s after the last. */
  observe(options?: ObserveOptions): Promise<Reading>;
  /** Stops the spouts, drains, runs `finish` and `close`. Rejects at the deadline (default 30 s), naming what was left. */
  stop(options?: { timeoutMs?: number }): Promise<void>;
}

/** The coordinator, or a peer's way to it. */
type Conductor = Pick<
  Coordinator,
  'done' | 'stop' | 'setActive' | 'rebalance' | 'metrics' | 'observe' | 'isReady' | 'threads'
>;

export function createApp(coordinator: Conductor, ports: Pick<Ports, 'input' | 'output' | 'rpc'>): App {
  const stop: App['stop'] = async (options) => {
    coordinator.stop(timeoutOf('stop', options));
    await coordinator.done;
  };
  return {
    get threads() {
      return coordinator.threads;
    },
    get isReady() {
      return coordinator.isReady;
    },
    done: coordinator.done,
    send: (input, tuple) =>
      new Promise((resolve, reject) => {
        const port = ports.input(input);
        if (!port.submit(tuple, new Request(resolve, reject))) throw port.overloaded();
      }),
    offer: (input, tuple) => ports.input(input).submit(tuple, null),
    call<Q, R>(rpc: Rpc<Q, R>, request: Q, options?: CallOptions) {
      try {
        return ports.rpc(rpc).call(request, options) as Promise<R[]>;
      } catch (error) {
        return Promise.reject(error);
      }
    },
    subscribe(output, listener) {
      const leave = ports.output(output).subscribe(listener as Listener);
      return () => leave();
    },
    readable: (output) => readableOf(ports.output(output), coordinator.done),
    writable: (input) => writableOf(ports.input(input)),
    deactivate: () => coordinator.setActive(false),
    activate: () => coordinator.setActive(true),
    rebalance: async (change, options) => coordinator.rebalance(checkChange(change), timeoutOf('rebalance', options)),
    metrics: () => coordinator.metrics(),
    observe: ({ stacksOf = [] } = {}) => coordinator.observe(stacksOf),
    stop,
    [Symbol.asyncDispose]: () => stop(),
  };
}

function timeoutOf(method: string, options: unknown = {}): number {
  if (!isRecord(options) || Object.keys(options).some((name) => name !== 'timeoutMs'))
    throw new WaterspoutError('INVALID_OPTION', `${method} takes { timeoutMs } or nothing, not ${preview(options)}`);
  const { timeoutMs = DEFAULT_STOP_MS } = options;
  if (typeof timeoutMs === 'number' && timeoutMs >= 0) return timeoutMs;
  throw new WaterspoutError(
    'INVALID_OPTION',
    `${method}'s timeoutMs must be a number from 0, or Infinity, not ${preview(timeoutMs)}`,
  );
}
