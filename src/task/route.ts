// What routing generates for a component's tasks.

import type { Share } from '../ack/share.js';
import type { Key } from '../codec/fields.js';
import type { KeyReader } from '../grouping/key.js';
import type { Anchor } from '../topology/components.js';
import type { StreamNode } from '../topology/graph.js';
import type { BoltOut } from './bolt-out.js';
import type { BoltTask } from './bolt-task.js';
import type { Task } from './task.js';

/** The way from a component to the subscribers of one of its streams. */
export interface Route {
  readonly stream: StreamNode;
  readonly isDirect: boolean;
  /** Checks the tuple, and delivers it. `to` is the task for `emitDirect`. */
  emit(task: Task, share: Share, tuple: unknown, to: unknown): readonly number[];
  /** The declared fields in an object of their own, to be emitted again later. */
  snapshot(tuple: object): object;
}

/** One task's end of one edge. */
export interface Origin {
  /** Its number in frames. */
  readonly id: number;
  readonly edge: number;
  readonly source: Anchor['source'];
  readonly keyOf: KeyReader | null;
}

export interface BoltCode {
  readonly Out: new (task: BoltTask, share: Share, origin: Origin, tuple: unknown) => BoltOut;
  /** Gives the task a tuple. Its gate must allow that. The caller keeps its reference to `share` meanwhile. */
  accept(task: BoltTask, tuple: unknown, share: Share, origin: Origin): void;
  /** Calls the user's `execute`. If that returns a promise, `key` goes to the intake when it settles. */
  execute(task: BoltTask, tuple: unknown, share: Share, origin: Origin, key: Key | undefined): void;
}
