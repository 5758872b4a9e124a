import { hostname } from 'node:os';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { Worker } from 'node:worker_threads';
import { systemClock } from '../base/clock.js';
import { packageRoot } from '../base/package-root.js';
import { NOWHERE, type Plan } from '../topology/plan.js';
import type { Board } from './board.js';
import type { ProcessFacts, Reading } from './reading.js';
import { readSystemThreads, signIn } from './system-threads.js';
import { TimeSheet } from './time-sheet.js';

/** How long sampling goes on after a look: from one scrape to the next, for the intervals that Prometheus can use. */
const WATCH_MS = 150_000;

export interface SamplerBriefing {
  readonly plan: Plan;
  readonly worker: number;
  readonly boardMemory: SharedArrayBuffer;
  readonly sheetCells: Float64Array;
}

/** What one process adds to the board's figures. Plain data, so it crosses processes. */
export interface Sighting {
  readonly epoch: number;
  readonly worker: number;
  readonly process: ProcessFacts;
  readonly sheetCells: Float64Array;
  readonly stacks: Reading['stacks'];
}

/** Watches one process's executors from outside, for as long as somebody keeps looking. Until then it costs nothing. */
export class Lookout {
  private readonly plan = this.board.plan;
  private readonly sheet = new TimeSheet(this.plan);
  private sampler: Worker | null = null;
  private cancelRest = () => {};
  private isClosed = false;

  constructor(
    private readonly board: Board,
    private readonly worker: number,
    private readonly cores: number,
  ) {}

  /** Call it on the thread that started the executors. */
  async look(stacksOf: readonly number[]): Promise<Sighting> {
    if (!this.isClosed) this.watch();
    const stacks = await Promise.all(stacksOf.map(async (taskId) => [taskId, await this.stackOf(taskId)]));
    const { user, system } = process.cpuUsage();
    const sheet = new TimeSheet(this.plan, this.sheet.cells.slice());
    return {
      epoch: this.plan.epoch,
      worker: this.worker,
      process: {
        pid: process.pid,
        startedAtMs: performance.timeOrigin,
        hostname: hostname(),
        cores: this.cores,
        atMs: systemClock.now(),
        sampledSeconds: sheet.sampledSeconds,
        cpuSeconds: (user + system) / 1e6,
        residentBytes: process.memoryUsage.rss(),
        systemThreads: readSystemThreads(),
      },
      sheetCells: sheet.cells,
      stacks: Object.fromEntries(stacks.filter(([, stack]) => stack !== null)),
    };
  }

  close(): void {
    this.isClosed = true;
    this.rest();
  }

  private watch(): void {
    this.cancelRest();
    this.cancelRest = systemClock.after(WATCH_MS, () => this.rest());
    if (this.sampler !== null) return;
    const { plan, worker, board } = this;
    const host = plan.staffed.find((at) => plan.executors[at].onHost && plan.executors[at].worker === worker);
    if (host !== undefined) signIn(board, host);
    const workerData: SamplerBriefing = { plan, worker, boardMemory: board.memory, sheetCells: this.sheet.cells };
    const options = { name: 'waterspout sampler', workerData, execArgv: [], env: {} };
    this.sampler = new Worker(join(packageRoot(), 'dist', 'sampler.js'), options);
    // The run must outlive its sampler. The next look starts another.
    this.sampler.on('error', () => this.rest());
    board.isWatched = true;
  }

  private rest(): void {
    this.cancelRest();
    void this.sampler?.terminate();
    this.sampler = null;
    this.board.isWatched = false;
  }

  private async stackOf(taskId: number): Promise<string | null> {
    const { board, plan } = this;
    const { executor } = plan.tasks[taskId - 1];
    if (executor === NOWHERE) return null;
    const { worker, onHost } = plan.executors[executor];
    if (worker !== this.worker || onHost) return null;
    const isRunning = () => board.ofExecutor(executor, 'running') === taskId;
    // Node can be built without an inspector, and only its main thread may inspect others.
    return import('./stacks.js')
      .then(({ stackOfThread }) => stackOfThread(board.ofExecutor(executor, 'nodeThread'), isRunning))
      .catch(() => null);
  }
}
