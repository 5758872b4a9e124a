import type { Share } from '../ack/share.js';
import type { Key } from '../codec/fields.js';
import type { Origin } from './route.js';

/** A tuple that has to wait for its task. Whoever keeps it has a reference to its share. */
export interface Arrival {
  readonly tuple: unknown;
  readonly share: Share;
  readonly origin: Origin;
}

/** A queue of tuples in front of a bolt task: from its own thread, or from one other executor. */
export interface Inlet {
  /** The gate's bits that stop the task from taking these tuples. */
  readonly stopBits: number;
  readonly isEmpty: boolean;
  /** Gives the task up to `limit` tuples, while its gate allows. Returns how many. */
  feed(limit: number): number;
}

/** Stands between a bolt task and its tuples, where they cannot simply be executed as they come. */
export interface Intake {
  /** It can take no more for now. */
  readonly isSaturated: boolean;
  readonly isEmpty: boolean;
  /** A rebalance need wait neither for what it has, nor for the calls in flight. */
  readonly outlastsPause?: boolean;
  /** When `work` has a call to make, if the task may make one. */
  readonly dueAt: number;
  accept(tuple: unknown, share: Share, origin: Origin): void;
  /** Does the task's `work`: makes its own calls, and has the task `feed` it. */
  work(limit: number): number;
  /** The promise of a call with this key has settled. */
  ended?(key: Key): void;
}
