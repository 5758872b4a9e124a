// Spouts and bolts as users write them.

import type { Failure } from '../base/errors.js';
import type { Codec, Fields } from '../codec/fields.js';
import type { BoltContext, SpoutContext } from './context.js';
import type { BoltOut, SpoutOut, TickOut } from './emitters.js';
import type { Named, None } from './streams.js';

export type * from './context.js';
export type * from './emitters.js';
export type { Named };

/** Every tracked emit gets exactly one `ack` or `fail`, never before `emit` has returned. */
export interface Spout<F extends Fields = None, S extends Named = None, Id = unknown> {
  /**
   * Not called while a promise it returned is pending. Acks and fails go on meanwhile, and `stop` does not wait for it.
   * A spout that is pushed to leaves it out, and emits through the `out` that `open` was given, at once if it likes.
   * After a stop has drained, `emit` throws STOPPED.
   */
  nextTuple?(out: SpoutOut<F, S, Id>): unknown;
  ack?(id: Id): unknown;
  /** Without it, and with no subscriber to `deadLetters`, a tuple that finally fails ends the run with an error. */
  fail?(id: Id, failure: Failure, out: SpoutOut<F, S, Id>): unknown;
  /** After `open`, and on `App.activate`. */
  activate?(): unknown;
  /** On `App.deactivate`, and first thing in a stop. */
  deactivate?(): unknown;
  /**
   * Lets a rebalance move the task, `restartable` or not. It is called just before `close`, and what it returns, as
   * plain data, is the new task's `context.restored`. That task gets the outcomes of the tuples that are still pending.
   */
  handOver?(): unknown;
  close?(): unknown;
}

/**
 * Returning (or resolving) acks the input. Throwing (or rejecting) fails it, and the task goes on.
 * A failure that no spout will hear of (an untracked input, `tick`, `finish`) ends the run.
 */
export type Bolt<I, F extends Fields = None, S extends Named = None> = (
  | { execute(tuple: I, out: BoltOut<F, S>): unknown }
  | {
      /** A throw fails the whole batch. What `retry` replays gets a batch of its own, so it condemns no other. */
      executeBatch(tuples: readonly I[], outOf: (index: number) => BoltOut<F, S>): unknown;
    }
) & {
  /** At multiples of `tickMs` since 1970, and during a drain. It never overlaps `execute`, nor piles up. */
  tick?(out: TickOut<F, S>, dueMs: number): unknown;
  /**
   * Once, after the last input and every upstream `finish`. It may emit, and settle held inputs; downstream waits
   * until those are settled or expired. Within a cycle, `execute` may still follow it.
   */
  finish?(out: TickOut<F, S>): unknown;
  close?(): unknown;
};

interface Common<F extends Fields, S extends Named> {
  /** The fields of its default stream. */
  output?: F;
  /** Further streams, by name. */
  streams?: S;
  /** Number of tasks. Default 1; 'auto' is one per thread. Tasks are spread evenly over threads. */
  parallelism?: number | 'auto';
  /** More tasks would repeat its work, so an override of `parallelism` is refused. */
  fixedParallelism?: boolean;
  /** Each task gets a thread of its own, on top of `threads`: for code that blocks. */
  isolated?: boolean;
  /** A fresh task may replace one of its tasks. Otherwise the loss of a task ends the run, naming it. */
  restartable?: boolean;
}

export interface Retry {
  /** Deliveries in all, the first included. */
  attempts: number;
  /** Default 100. */
  backoffMs?: number;
}

export interface SourceOptions {
  /** Per task. */
  maxSpoutPending?: number | 'auto';
  /**
   * The engine replays failed tuples itself, and calls `fail` only after the last attempt.
   * Off unless asked for, since a replay repeats what the first attempt did.
   */
  retry?: Retry;
}

export interface SpoutDefinition<F extends Fields = None, S extends Named = None, Id = unknown, R = never>
  extends Common<F, S>,
    SourceOptions {
  /** `value<R>()`, if `out.reject` is given records that do not fit `output`. */
  rejects?: Codec<R>;
  open(context: SpoutContext, out: SpoutOut<F, S, Id, R>): Spout<F, S, Id> | Promise<Spout<F, S, Id>>;
}

export interface BoltDefinition<I, F extends Fields = None, S extends Named = None> extends Common<F, S> {
  /** A bolt with `tick` must set it. */
  tickMs?: number;
  /** Promises in flight per task. Default 1. Behind `fieldsGrouping`, one key is still handled in order. */
  concurrency?: number;
  /**
   * For `executeBatch`. A batch is what has arrived, up to `maxSize` (default 1,024).
   * It waits for more only if `lingerMs` is set.
   */
  batch?: { maxSize?: number; lingerMs?: number };
  /** `out` is for emits outside any call. See `context.waitUntil`, which makes a drain wait for them. */
  open(context: BoltContext<I>, out: TickOut<F, S>): Bolt<I, F, S> | Promise<Bolt<I, F, S>>;
}
