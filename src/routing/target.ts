import type { FarTask, NearTask } from '../grouping/spread.js';
import type { Board } from '../metrics/board.js';
import type { BoltTask } from '../task/bolt-task.js';
import type { TaskPlan } from '../topology/plan.js';
import type { LocalLane } from './local-lane.js';
import type { RemoteLane } from './remote-lane.js';

/** A receiving task as the senders on one executor see it. One class for both kinds keeps generated code monomorphic. */
export class Target implements NearTask, FarTask {
  readonly id: number;
  /** What an emit that reaches only this task returns. */
  readonly ids: readonly number[];

  /** It has `task` and `local` if it is on this executor, and `remote` otherwise. */
  constructor(
    readonly plan: TaskPlan,
    readonly task: BoltTask | null,
    readonly local: LocalLane | null,
    readonly remote: RemoteLane | null,
    private readonly board: Board,
  ) {
    this.id = plan.id;
    this.ids = Object.freeze([plan.id]);
  }

  get backlog(): number {
    return (this.local ?? (this.remote as RemoteLane)).backlog;
  }

  idleMs(now: number): number {
    return this.board.idleMsOf(this.plan.executor, now);
  }

  watch(on: boolean): void {
    (this.remote as RemoteLane).isWatched = on;
  }
}
