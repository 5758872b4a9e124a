// The `out` that spouts and bolts emit through.

import type { Emit, Fields } from '../codec/fields.js';
import type { Named, None } from './streams.js';

/**
 * Emitting never blocks and never drops. It checks and takes the fields at once, so the object may be reused.
 * What a `bytes` or `value` field points to is handed over, as with `socket.write`: nobody changes it afterwards.
 */
export interface Emitter<F extends Fields, Rest extends unknown[]> {
  /** Returns the ids of the tasks that the tuple goes to, or none if a rebalance has put it off. */
  emit(tuple: Emit<F>, ...rest: Rest): readonly number[];
  /** Throws if the task does not subscribe with `directGrouping`. */
  emitDirect(task: number, tuple: Emit<F>, ...rest: Rest): void;
}

export interface Out<F extends Fields, S extends Named, Rest extends unknown[]> extends Emitter<F, Rest> {
  to<N extends keyof S>(stream: N): Emitter<S[N], Rest>;
  /** True while downstream is backed up: a loop that emits a great deal then awaits `ready`. */
  readonly full: boolean;
  ready(): Promise<void>;
}

/** Every emit gives a message id, or null for a tuple that is not tracked. */
export interface SpoutOut<F extends Fields = None, S extends Named = None, Id = unknown, R = never>
  extends Out<F, S, [id: Id | null]> {
  /**
   * Fails a record that cannot be emitted, as if its last attempt had failed. It is a dead letter's `tuple`, so it
   * must fit `output`, or be what the definition declares in `rejects`.
   */
  reject(record: Emit<F> | R, id: Id, reason: unknown): void;
  /**
   * No new tuples will come; replays from `fail` still may.
   * With an error, the run drains and fails, with no `finish`.
   */
  end(error?: unknown): void;
}

/** An input that is not settled yet. */
export interface Anchor {
  readonly source: { readonly component: string; readonly stream: string; readonly task: number };
}

/** Inputs to anchor to, beside the current one. Null anchors to nothing. */
export type Anchors = readonly Anchor[] | null;

/** Emits anchored to one input. It throws once that input is settled. Each async call has its own. */
export interface BoltOut<F extends Fields = None, S extends Named = None>
  extends Anchor,
    Out<F, S, [anchors?: Anchors]> {
  /** Keeps the input open after the call. A bolt with `tickMs` gets that much longer before its trees time out. */
  hold(): Held<F, S>;
}

export interface Held<F extends Fields = None, S extends Named = None> extends Anchor, Out<F, S, [anchors?: Anchors]> {
  ack(): void;
  fail(reason?: unknown): void;
  /** Restarts the timeout of its trees. */
  touch(): void;
  /** Its trees have timed out, so it can be dropped. */
  readonly expired: boolean;
}

/** There is no current input, so every emit says what it is anchored to. */
export type TickOut<F extends Fields = None, S extends Named = None> = Out<F, S, [anchors: Anchors]>;
