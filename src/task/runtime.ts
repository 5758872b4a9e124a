import type { Relays } from '../ack/relays.js';
import type { Tracker } from '../ack/tracker.js';
import type { Clock } from '../base/clock.js';
import type { Failure } from '../base/errors.js';
import type { LogLevel, Settings } from '../base/settings.js';
import type { Board } from '../metrics/board.js';
import type { Remark } from '../metrics/observer.js';
import type { Series } from '../metrics/series.js';
import type { Graph, StreamNode } from '../topology/graph.js';
import type { Plan } from '../topology/plan.js';
import type { Task } from './task.js';

/** What tasks tell the coordinator. */
export type Report =
  /** A spout has no more tuples. */
  | { readonly type: 'ended'; readonly task: number }
  /** A spout cannot go on. The run drains, and fails. */
  | { readonly type: 'broken'; readonly message: string; readonly cause: unknown }
  /** A task has called `context.abort`. The run ends. */
  | { readonly type: 'aborted'; readonly message: string; readonly cause: unknown }
  /** A failure that no spout handles. The run ends, unless `onFailure` takes it. */
  | { readonly type: 'failure'; readonly message: string; readonly cause: unknown; readonly failure: Failure }
  /** A frame between these executors could not be read, so their link must be replaced. */
  | { readonly type: 'damaged'; readonly between: readonly [number, number]; readonly reason: string }
  /** The task has begun to emit tuples that belong to no tree. */
  | { readonly type: 'untracked'; readonly component: number }
  | { readonly type: 'checkpoint'; readonly task: number; readonly position: unknown }
  | { readonly type: 'log'; readonly level: LogLevel; readonly fields: object; readonly message: string }
  | { readonly type: 'series'; readonly series: Series }
  | Remark;

/** What is the same for every executor of a run, in one epoch. */
export interface Run {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly settings: Settings;
  readonly board: Board;
  /** The host was given a `logger`. Without one, it wants only warnings and errors. */
  readonly logs: boolean;
  /** The host has an `onFailure`. */
  readonly takesFailures: boolean;
  /** For tests on one thread: hears each tuple that a stream accepts. Without it, no code is generated for it. */
  readonly onEmit?: (stream: StreamNode, tuple: unknown) => void;
}

/** A task's view of its executor. */
export interface Runtime extends Run {
  readonly executor: number;
  readonly clock: Clock;
  readonly random: () => number;
  readonly tracker: Tracker;
  readonly relays: Relays;
  /** The clock's latest reading. */
  readonly now: number;
  /** No new input is expected, so nothing should wait for more. */
  readonly isDraining: boolean;
  /** A rebalance is waiting for all to be still, or is under way. */
  readonly isPaused: boolean;
  /** No task takes another tuple, since the run is ending. */
  readonly isHalted: boolean;
  /** Some bolt's `finish` has run, so a replay could no longer count. */
  readonly hasFinished: boolean;
  /** Asks for another duty cycle. Anything that makes work outside one calls it. */
  wake(): void;
  /** Sends what has been emitted to other executors now, and not at the end of the next duty cycle. */
  flush(): void;
  /** A promise of the task has settled: lets it go on at once, if the event loop has not waited too long. */
  resume(task: Task): void;
  report(report: Report): void;
  /** Stands in for the `open` of an input, an output or an RPC. */
  openPort(task: Task): unknown;
}
