// What `open` is told about its task.

import type { LogLevel } from '../base/settings.js';
import type { Key } from '../codec/fields.js';
import type { GraphDescription } from './describe.js';

export type Labels = Readonly<Record<string, string>>;

export interface Context {
  readonly component: string;
  /** Unique in the topology. */
  readonly taskId: number;
  /** From 0, among the tasks of its component. */
  readonly taskIndex: number;
  readonly parallelism: number;
  readonly worker: number;
  readonly params: Readonly<Record<string, unknown>>;
  /** Aborted when the task has to stop. */
  readonly signal: AbortSignal;
  readonly log: Record<LogLevel, ((fields: object, message?: string) => void) & ((message: string) => void)>;
  /** A task that asks this or `parallelism` as it opens is replaced when a rebalance changes the answer. */
  tasksOf(component: string): readonly number[];
  /** The component of each task id, just now. */
  allTasks(): ReadonlyMap<number, string>;
  /** The topology that the task is part of, as `Topology.describe` gives it. */
  describe(): GraphDescription;
  /** Ends the run with this error, whatever `onFailure` would say. For what goes wrong outside any call. */
  abort(error: unknown): void;
  counter(name: string, labels?: Labels): { add(amount?: number): void };
  gauge(name: string, labels?: Labels): { set(value: number): void };
}

export interface SpoutContext extends Context {
  /** Notes, as plain data, where a task that replaces this one should go on. It lasts as long as the run. */
  checkpoint(position: unknown): void;
  /** A position that the task before this one noted or handed over, or undefined. */
  readonly restored: unknown;
}

export interface BoltContext<I> extends Context {
  /**
   * The task's one map, by `keyOf`, in memory. Entries follow their keys through a rebalance. Throws unless every input is a `fieldsGrouping` or the bolt has one
   * task, which 'auto' never counts as. Throws in a `restartable` bolt too, since a death would lose it.
   */
  state<V, K extends Key = Key>(): Map<K, V>;
  /** With one scalar grouping field, that field's value. Bytes and compound keys give an opaque string. */
  keyOf(tuple: I): Key;
  /** A drain waits for this work as for a call in flight, but inputs go on arriving. If it rejects, the run ends. */
  waitUntil(work: PromiseLike<unknown>): void;
}
