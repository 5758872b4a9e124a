// The board is shared memory in which each executor keeps its own and its tasks' figures. Only that executor writes
// them, with plain stores, and anyone may read: an aligned word is never torn, and a stale one does no harm.
// Every task and executor has 128 bytes of floats, so that no two threads write to one cache line. After them comes a
// histogram of latencies for each task, whose pages take up memory only once a spout writes to them.

import type { Plan } from '../topology/plan.js';
import { LATENCY_BUCKETS } from './latency.js';

export enum TaskCell {
  emitted = 0,
  executed = 1,
  acked = 2,
  failed = 3,
  /** Its emits that belong to no tree, other than those that an untracked input led to. */
  untracked = 4,
  /** Tuples that have reached its executor and wait for it. */
  queued = 5,
  phase = 6,
}

export const Phase = { opening: 0, open: 1, finishing: 2, closing: 3, closed: 4 } as const;

export enum ExecutorCell {
  /** The id of the task whose code is running, or 0. */
  running = 0,
  /** The clock's `now` when it last found nothing to do, or 0 while it has work. */
  idleSince = 1,
}

const CELLS = 16;

export class Board {
  readonly cells: Float64Array;

  constructor(
    private readonly plan: Plan,
    readonly memory = new SharedArrayBuffer(
      (plan.tasks.length * (CELLS + LATENCY_BUCKETS) + plan.executors.length * CELLS) * 8,
    ),
  ) {
    this.cells = new Float64Array(memory);
  }

  taskAt(taskId: number): number {
    return (taskId - 1) * CELLS;
  }

  executorAt(executor: number): number {
    return (this.plan.tasks.length + executor) * CELLS;
  }

  latenciesOf(taskId: number, cells = this.cells): Float64Array {
    const at = this.executorAt(this.plan.executors.length) + (taskId - 1) * LATENCY_BUCKETS;
    return cells.subarray(at, at + LATENCY_BUCKETS);
  }

  /** Takes over one worker's figures from the cells of its own board. */
  copyWorker(worker: number, from: Float64Array): void {
    const { tasks, executors } = this.plan;
    const copy = (at: number) => this.cells.set(from.subarray(at, at + CELLS), at);
    for (const { id } of tasks.filter((task) => executors[task.executor].worker === worker)) {
      copy(this.taskAt(id));
      this.latenciesOf(id).set(this.latenciesOf(id, from));
    }
    for (const [index, executor] of executors.entries()) if (executor.worker === worker) copy(this.executorAt(index));
  }

  ofTask(taskId: number, cell: keyof typeof TaskCell): number {
    return this.cells[this.taskAt(taskId) + TaskCell[cell]];
  }

  ofExecutor(executor: number, cell: keyof typeof ExecutorCell): number {
    return this.cells[this.executorAt(executor) + ExecutorCell[cell]];
  }
}
