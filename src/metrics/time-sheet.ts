import { NOWHERE, type Plan } from '../topology/plan.js';
import { type Board, ExecutorCell, Idling, TaskCell } from './board.js';
import type { TaskTimes } from './reading.js';

/** A task's seconds. Before these comes a column for each stance. */
enum Column {
  busy = 5,
  backlogged = 6,
  open = 7,
}
const COLUMNS = 8;
const IDLINGS = 3;

/**
 * Where one process's tasks have spent their time, by samples of the board. One thread writes it, as for the board.
 *
 *   │ seconds sampled │ each executor's seconds, by its way of idling │ each task's columns │
 */
export class TimeSheet {
  constructor(
    private readonly plan: Plan,
    readonly cells: Float64Array = new Float64Array(
      new SharedArrayBuffer((1 + plan.executors.length * IDLINGS + plan.tasks.length * COLUMNS) * 8),
    ),
  ) {}

  get sampledSeconds(): number {
    return this.cells[0];
  }

  ofExecutor(executor: number): { workingSeconds: number; spinningSeconds: number } {
    const [workingSeconds, spinningSeconds] = this.cells.subarray(1 + executor * IDLINGS);
    return { workingSeconds, spinningSeconds };
  }

  ofTask(taskId: number): TaskTimes {
    const [, heldBack, waiting, lingering, atLimit, busy, backlogged, open] = this.cells.subarray(this.taskAt(taskId));
    return { busy, heldBack, waiting, lingering, atLimit, backlogged, open };
  }

  /** Takes what the board shows now to have held for `seconds`. True if any task was running. */
  sample(board: Board, worker: number, seconds: number): boolean {
    const { cells, plan } = this;
    const shown = board.cells;
    let isAnyRunning = false;
    for (let executor = 0; executor < plan.executors.length; executor++) {
      const at = board.executorAt(executor);
      const idling = shown[at + ExecutorCell.running] === 0 ? shown[at + ExecutorCell.idling] : Idling.not;
      cells[1 + executor * IDLINGS + idling] += seconds;
    }
    for (const { id, executor } of plan.tasks) {
      if (executor === NOWHERE || plan.executors[executor].worker !== worker) continue;
      const from = board.taskAt(id);
      const to = this.taskAt(id);
      const isRunning = shown[board.executorAt(executor) + ExecutorCell.running] === id;
      cells[to + (isRunning ? Column.busy : shown[from + TaskCell.stance])] += seconds;
      if (shown[from + TaskCell.queued] > 0) cells[to + Column.backlogged] += seconds;
      cells[to + Column.open] += shown[from + TaskCell.open] * seconds;
      isAnyRunning ||= isRunning;
    }
    cells[0] += seconds;
    return isAnyRunning;
  }

  private taskAt(taskId: number): number {
    return 1 + this.plan.executors.length * IDLINGS + (taskId - 1) * COLUMNS;
  }
}
