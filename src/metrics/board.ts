// The board is shared memory in which each executor keeps its own and its tasks' figures. Only that executor writes
// them, with plain stores, and anyone may read: an aligned word is never torn, and a stale one does no harm.
//
//   │ each task's cells │ each executor's cells, and its count for each edge │ is watched │ each task's latencies │
//
// Each part is a multiple of 128 bytes, so that no two threads write to one cache line. The pages of the latencies take
// up memory only once a spout writes to them.

import { isKept, type Plan, staffOf, tasksOn } from '../topology/plan.js';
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
  /** These three are as of the end of the latest duty cycle. */
  stance = 7,
  /** A spout's pending trees, or a bolt's calls in flight. */
  open = 8,
  /** How many trees a spout may have. */
  limit = 9,
  /** Of `emitted`, those that were not on the default stream. */
  emittedAside = 10,
  /** Of `failed`: a spout's trees that timed out or were lost, and a bolt's inputs that expired. */
  timedOut = 11,
  lost = 12,
  expired = 13,
  /** Calls to `executeBatch`. */
  batches = 14,
  /** The time that its slow calls took, with the bolts that they called. */
  slowMs = 15,
  /** What has reached it from other executors, and how much of that from other workers. */
  frames = 16,
  frameTuples = 17,
  frameBytes = 18,
  networkBytes = 19,
  /** The rest of `failed`. A reader could not subtract, since it may come between the stores to two cells. */
  errored = 20,
}

export const Phase = { opening: 0, open: 1, finishing: 2, closing: 3, closed: 4 } as const;

/** What keeps a task from running. */
export enum Stance {
  free = 0,
  heldBack = 1,
  waiting = 2,
  lingering = 3,
  atLimit = 4,
}

/** How an executor waits, from a duty cycle that finds nothing to do until the end of one that does. */
export enum Idling {
  not = 0,
  spinning = 1,
  parked = 2,
}

export enum ExecutorCell {
  /** The id of the task whose code is running, or 0. */
  running = 0,
  /** The clock's `now` when it last found nothing to do, or 0 while it has work. */
  idleSince = 1,
  idling = 2,
  cycles = 3,
  /** Its thread's id in the kernel, and in Node. */
  systemThread = 4,
  nodeThread = 5,
  /** How long its earlier spells with nothing to do have lasted in all. */
  idleMs = 6,
}

/** The cells of a task that only rise, and go on from one of its lives to the next. */
export const TASK_TOTALS = [
  ...(['emitted', 'executed', 'acked', 'failed', 'errored', 'timedOut', 'lost', 'expired'] as const),
  ...(['batches', 'slowMs', 'frames', 'frameTuples', 'frameBytes', 'networkBytes'] as const),
];
const INHERITED = [...TASK_TOTALS, 'untracked', 'emittedAside'] as const;

const LINE_CELLS = 16;
const TASK_CELLS = 2 * LINE_CELLS;

export class Board {
  readonly memory: SharedArrayBuffer;
  readonly cells: Float64Array;
  private readonly executorCells: number;
  private readonly watchedAt: number;

  constructor(
    readonly plan: Plan,
    memory?: SharedArrayBuffer,
  ) {
    this.executorCells = (1 + Math.ceil(plan.edges / LINE_CELLS)) * LINE_CELLS;
    this.watchedAt = this.executorAt(plan.executors.length);
    this.memory = memory ?? new SharedArrayBuffer(this.latenciesAt(plan.tasks.length + 1) * 8);
    this.cells = new Float64Array(this.memory);
  }

  /** Somebody is looking. Executors only read it: this process's `Lookout` writes it. */
  get isWatched(): boolean {
    return this.cells[this.watchedAt] !== 0;
  }

  set isWatched(isWatched: boolean) {
    this.cells[this.watchedAt] = Number(isWatched);
  }

  /** How far worker 0's wall clock is ahead of this machine's, at the least. A peer's `Foreman` writes it. */
  get leadMs(): number {
    return this.cells[this.watchedAt + 1];
  }

  set leadMs(leadMs: number) {
    this.cells[this.watchedAt + 1] = leadMs;
  }

  taskAt(taskId: number): number {
    return (taskId - 1) * TASK_CELLS;
  }

  executorAt(executor: number): number {
    return this.plan.tasks.length * TASK_CELLS + executor * this.executorCells;
  }

  /** The tuples that this executor has sent along an edge that `countsItself`. */
  edgeAt(executor: number, edge: number): number {
    return this.executorAt(executor) + LINE_CELLS + edge;
  }

  latenciesOf(taskId: number, cells = this.cells): Float64Array {
    return cells.subarray(this.latenciesAt(taskId), this.latenciesAt(taskId + 1));
  }

  /** Takes over one process's figures from the cells of its own board. */
  copyProcess(process: number, from: Float64Array): void {
    for (const executor of staffOf(this.plan, process)) this.copyExecutor(executor, this, from);
  }

  /** Takes over all the figures of an executor, and of the tasks that it has on both boards. */
  copyExecutor(executor: number, board: Board, from = board.cells): void {
    const copy = (at: (board: Board) => number, length: number) =>
      this.cells.set(from.subarray(at(board), at(board) + length), at(this));
    copy((each) => each.executorAt(executor), this.executorCells);
    for (const { id, since } of tasksOn(board.plan, executor)) {
      if (!isKept(this.plan, { id, since })) continue;
      copy((each) => each.taskAt(id), TASK_CELLS);
      this.copyLatencies(id, board.latenciesOf(id, from));
    }
  }

  /** Goes on from the totals on an earlier epoch's board, or in cells that are laid out as its are: all, or one process's. */
  inherit(board: Board, from = board.cells, process?: number): void {
    const { tasks, executors, edges } = board.plan;
    for (const { id, executor } of tasks) {
      if (process !== undefined && executors[executor]?.process !== process) continue;
      for (const name of INHERITED)
        this.cells[this.taskAt(id) + TaskCell[name]] = from[board.taskAt(id) + TaskCell[name]];
      this.copyLatencies(id, board.latenciesOf(id, from));
    }
    for (const executor of executors.keys())
      this.cells.set(from.subarray(board.edgeAt(executor, 0), board.edgeAt(executor, edges)), this.edgeAt(executor, 0));
  }

  ofTask(taskId: number, cell: keyof typeof TaskCell): number {
    return this.cells[this.taskAt(taskId) + TaskCell[cell]];
  }

  ofExecutor(executor: number, cell: keyof typeof ExecutorCell): number {
    return this.cells[this.executorAt(executor) + ExecutorCell[cell]];
  }

  /** For how long in all an executor of this process has had nothing to do. It can be off by a spell that is just ending. */
  idleMsOf(executor: number, now: number): number {
    const idleSince = this.ofExecutor(executor, 'idleSince');
    return this.ofExecutor(executor, 'idleMs') + (idleSince === 0 ? 0 : now - idleSince);
  }

  private copyLatencies(taskId: number, latencies: Float64Array): void {
    if (latencies.some((count) => count > 0)) this.latenciesOf(taskId).set(latencies);
  }

  private latenciesAt(taskId: number): number {
    return this.watchedAt + LINE_CELLS + (taskId - 1) * LATENCY_BUCKETS;
  }
}
