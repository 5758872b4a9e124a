// What users wire a topology with: handles on components, their streams, and subscriptions to those.

import type { Failure } from '../base/errors.js';
import type { Fields, Key, Tuple } from '../codec/fields.js';

/** A component's named streams. */
export type Named = Readonly<Record<string, Fields>>;
/** No fields, or no named streams. */
export type None = Record<never, never>;

/** A `value` field can be a key while it holds a scalar, or an array of them. */
type KeyField<T> = { [K in keyof T]: T[K] extends Key | Uint8Array | readonly Key[] ? K : never }[keyof T] & string;

export interface Subscription<T> {
  /** Only carries the type. */
  readonly tuple?: T;
  /** Wraps each tuple, so that a bolt with several inputs can tell them apart by type. */
  as<const N extends string>(from: N): Subscription<{ readonly from: N; readonly tuple: T }>;
}

/** What a bolt with these inputs receives. */
export type TupleOf<Subs extends readonly Subscription<unknown>[]> =
  Subs[number] extends Subscription<infer T> ? T : never;

export interface Stream<T> {
  /** Even over all tasks, wherever they run. */
  shuffleGrouping(): Subscription<T>;
  /**
   * Tasks in this worker if it has any, the sender's own thread first; otherwise as shuffle.
   * On one thread nothing is copied: the receiver gets the very objects of `bytes` and `value` fields.
   */
  localOrShuffleGrouping(): Subscription<T>;
  /** Equal keys reach one task: from any sender or input, in any run. Unlike key types fail `start`. */
  fieldsGrouping(...fields: [KeyField<T>, ...KeyField<T>[]]): Subscription<T>;
  /** Each key is split over two tasks, the less loaded first. For skewed keys. */
  partialKeyGrouping(...fields: [KeyField<T>, ...KeyField<T>[]]): Subscription<T>;
  /** Every task gets every tuple. */
  allGrouping(): Subscription<T>;
  /** The task with the lowest id. */
  globalGrouping(): Subscription<T>;
  /** As local-or-shuffle, and the planner puts the bolt on its sender's thread where it can. */
  noneGrouping(): Subscription<T>;
  /** The sender picks with `emitDirect`, and plain `emit` throws. A stream's subscribers are all direct, or none. */
  directGrouping(): Subscription<T>;
  /** `choose` gets the bolt's task ids, and returns those that the tuple goes to. */
  customGrouping(choose: (tuple: T, tasks: readonly number[]) => number | readonly number[]): Subscription<T>;
}

/** A component is its own default stream. */
export interface Component<F extends Fields, S extends Named> extends Stream<Tuple<F>> {
  readonly id: string;
  stream<N extends keyof S>(name: N): Stream<Tuple<S[N]>>;
}

export interface SpoutHandle<F extends Fields, S extends Named, R = never> extends Component<F, S> {
  /**
   * Tuples that used up their attempts. Once a letter is acked the spout gets `ack`, and a `send` resolves;
   * a `call` still rejects. A failed letter ends the run.
   */
  readonly deadLetters: Stream<{ readonly tuple: Tuple<F> | R; readonly failure: Failure }>;
}

export interface BoltHandle<I, F extends Fields, S extends Named> extends Component<F, S> {
  /** For cycles. */
  addInput(input: Subscription<I>): void;
}
