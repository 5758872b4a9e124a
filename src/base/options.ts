import type { Failure } from './errors.js';
import type { Logger, WaitStrategy } from './settings.js';

/** Given to `start`, or to a topology's constructor as its defaults. Undefined is the same as left out. */
export interface Options {
  /** Executor threads, at most 256. 0 runs every task on the caller's thread. Default: the usable cores, at least 1. */
  threads?: number | undefined;
  /** Tasks by component id, in place of what the component declares. */
  parallelism?: Readonly<Record<string, number>> | undefined;
  /** Plain data that every task finds in `context.params`. */
  params?: Readonly<Record<string, unknown>> | undefined;
  /** Default 30,000. Infinity turns timeouts off. */
  messageTimeoutMs?: number | undefined;
  /** Tracked tuples in flight per spout task. Default 'auto'. */
  maxSpoutPending?: number | 'auto' | undefined;
  /** From 4,096 to 1 GiB, rounded up to a power of two. Default 1 MiB, and less with more than 8 threads. */
  ringBytes?: number | undefined;
  /** The same on every edge, whatever the size of the rings. Default 16 MiB, at most 1 GiB. */
  maxTupleBytes?: number | undefined;
  /** What one task may emit while `full`. Past it, `emit` throws. Default 256 MiB. */
  maxOverflowBytes?: number | undefined;
  /** What an idle executor does. Default 'adaptive'. */
  wait?: WaitStrategy | undefined;
  logger?: Logger | undefined;
  /** On the host. Takes each tuple's or tick's failure that would otherwise end the run, and the run goes on. */
  onFailure?: ((failure: Failure) => void) | undefined;
}
