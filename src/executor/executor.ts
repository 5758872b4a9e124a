import { RelayTables } from '../ack/relay-tables.js';
import type { Share } from '../ack/share.js';
import { Tracker } from '../ack/tracker.js';
import type { Clock } from '../base/clock.js';
import { ExecutorCell, TaskCell } from '../metrics/board.js';
import { CodeBook } from '../routing/code-book.js';
import { Post } from '../routing/post.js';
import { Router } from '../routing/router.js';
import { BoltTask } from '../task/bolt-task.js';
import { Gate } from '../task/gate.js';
import type { Report, Run, Runtime } from '../task/runtime.js';
import { SpoutTask } from '../task/spout-task.js';
import { showBolt, showSpout } from '../task/stances.js';
import type { Task } from '../task/task.js';

/** What an executor is handed, so that the same one runs on a thread, on the host, and in a simulation. */
export interface Surroundings {
  readonly clock: Clock;
  readonly random: () => number;
  report(report: Report): void;
  /** Only the host's executor has ports. */
  readonly openPort?: (task: Task) => unknown;
  /** Asks for another `cycle`. */
  wake(): void;
}

/** How long a task runs before the next has its turn. */
const STEP_MS = 0.25;
/** Beside a slow task the others get as long as it does, up to here. */
const LONGEST_STEP_MS = 20;
/** Bounds a step on a clock that stands still. */
const STRIDES_PER_STEP = 32;
/** How long settled promises may go on feeding their tasks before the event loop gets a turn. */
const TURN_MS = 1;
const RESUMES_PER_TURN = 1 << 16;
/** How long frames may stay in a link's memory for bolts that are busy with them. */
const LINGER_MS = 2;
/** Looking for expired inputs visits all open ones, so it is done less often when there are many. */
const OPEN_INPUTS_PER_MS = 2000;

/** The tasks of one thread, and the duty cycle that gives each a bounded step. */
export class Executor implements Runtime {
  readonly graph = this.run.graph;
  plan = this.run.plan;
  settings = this.run.settings;
  board = this.run.board;
  readonly logs = this.run.logs;
  readonly takesFailures = this.run.takesFailures;
  readonly onEmit = this.run.onEmit;
  readonly clock = this.surroundings.clock;
  readonly random = this.surroundings.random;
  now = this.clock.now();
  isDraining = false;
  isPaused = false;
  isHalted = false;
  hasFinished = false;
  readonly post = new Post(this);
  readonly tracker = new Tracker(this.plan, this.post, this.random);
  readonly relayTables = new RelayTables(this.plan, this.executor, this.tracker, this.random);
  readonly relays = this.relayTables.own;
  readonly book = new CodeBook();
  spouts: readonly SpoutTask[] = [];
  /** Upstream first, so that a tuple can pass through all of them in one cycle. */
  bolts: readonly BoltTask[] = [];
  tasks: readonly Task[] = [];
  /** Null until it has its first tasks. */
  router: Router | null = null;
  private closings = Promise.resolve();
  private turnEnd = 0;
  private resumesLeft = 0;
  private stepMs = STEP_MS;
  private slowestStepMs = 0;
  private nextExpiryAt = 0;
  private flushAt = 0;
  /** Finite while frames that have been polled still lie in their links. */
  private releaseAt = Infinity;
  /** Some task's step in this cycle ended with work left. */
  private isLoaded = false;

  constructor(
    public run: Run,
    readonly executor: number,
    private readonly surroundings: Surroundings,
  ) {}

  newTask(id: number, run: Run): Task {
    const plan = run.plan.tasks[id - 1];
    const node = run.graph.components[plan.component];
    return node.kind === 'spout' ? new SpoutTask(node, plan, this, run) : new BoltTask(node, plan, this, run);
  }

  newRouter(run: Run, tasks: readonly Task[]): Router {
    const bolts = tasks.filter((task) => task instanceof BoltTask);
    return new Router(this, run, this.post, this.book, bolts);
  }

  /** Puts an epoch in force, with these tasks. */
  adopt(run: Run, router: Router, tasks: readonly Task[]): void {
    if (run !== this.run) {
      run.board.copyExecutor(this.executor, this.board);
      Object.assign(this, { run, plan: run.plan, settings: run.settings, board: run.board });
      this.tracker.adopt(run.plan);
      this.relayTables.adopt(run.plan);
      this.post.keepOnly(run.plan.staffed);
      for (const task of tasks) task.useEpoch(run);
      for (const task of tasks) if (task instanceof SpoutTask) task.trees.useEpoch(run);
    }
    this.router = router;
    router.enact();
    this.setTasks(tasks);
  }

  setTasks(tasks: readonly Task[]): void {
    this.spouts = tasks.filter((task) => task instanceof SpoutTask);
    this.bolts = tasks
      .filter((task) => task instanceof BoltTask)
      .sort((one, other) => one.node.stage - other.node.stage);
    this.tasks = [...this.spouts, ...this.bolts];
    for (const { trees } of this.spouts) this.tracker.register(trees.owner, trees);
  }

  /** They get no more steps. Rejects with the first error, once all are closed. */
  async closeTasks(tasks: readonly Task[]): Promise<void> {
    const closings = Promise.allSettled(tasks.map((task) => task.close()));
    this.setTasks(this.tasks.filter((task) => !tasks.includes(task)));
    this.closings = Promise.all([this.closings, closings]).then(() => {});
    await this.closings;
    for (const closing of await closings) if (closing.status === 'rejected') throw closing.reason;
  }

  /** When a cycle is next needed, unless something wakes the executor first. */
  get dueAt(): number {
    let dueAt = this.tracker.expired.size > 0 ? this.nextExpiryAt : Infinity;
    for (const spout of this.spouts) dueAt = Math.min(dueAt, spout.dueAt);
    for (const bolt of this.bolts) dueAt = Math.min(dueAt, bolt.dueAt);
    return dueAt;
  }

  get awaitsPromises(): boolean {
    return this.bolts.some((bolt) => bolt.inFlight > 0) || this.spouts.some((spout) => spout.isPulling);
  }

  /** True if it did anything. */
  cycle(now: number): boolean {
    const { post } = this;
    this.now = now;
    this.turnEnd = this.now + TURN_MS;
    this.resumesLeft = RESUMES_PER_TURN;
    this.stepMs = Math.min(LONGEST_STEP_MS, Math.max(STEP_MS, this.slowestStepMs));
    this.slowestStepMs = 0;
    this.isLoaded = false;

    let worked = post.pollControl();
    const hasData = post.pollData();
    if (this.tracker.expired.size > 0 && this.now >= this.nextExpiryAt) this.dropExpired();
    for (const bolt of this.bolts) if (bolt.dueAt <= this.now) worked = this.step(bolt) || worked;
    if (hasData || this.releaseAt < Infinity) this.releaseData();
    for (const spout of this.spouts) {
      // Work that was finished while this thread was busy must not be judged late.
      if (spout.trees.sweepAt <= this.now) post.catchUp();
      if (spout.dueAt <= this.now) worked = this.step(spout) || worked;
    }
    // Batches grow for as long as there is more to do, and a lone tuple never waits.
    if (this.isLoaded) post.flushSealed();
    else this.flush();
    this.show();
    return hasData || worked;
  }

  wake(): void {
    this.surroundings.wake();
  }

  resume(task: Task): void {
    this.wake();
    this.now = this.clock.now();
    if (this.now < this.turnEnd && this.resumesLeft-- > 0 && !task.pace.isSlow) task.workFor(task.pace.stride);
  }

  report(report: Report): void {
    if (report.type === 'aborted' || (report.type === 'failure' && !this.takesFailures)) this.halt();
    this.surroundings.report(report);
  }

  openPort(task: Task): unknown {
    return this.surroundings.openPort?.(task);
  }

  /** The run is ending with an error: no task takes another tuple. */
  halt(): void {
    this.isHalted = true;
    for (const task of this.tasks) task.gate |= Gate.closed;
  }

  /** Lets go of the inputs and relays of trees that are over. */
  dropInputs(isOver: (share: Share) => boolean): void {
    for (const bolt of this.bolts) bolt.inputs.dropExpired(isOver);
    this.relayTables.dropExpired(isOver);
  }

  private show(): void {
    const { board } = this;
    for (const spout of this.spouts) showSpout(spout);
    for (const bolt of this.bolts) showBolt(bolt, this.now);
    board.cells[board.executorAt(this.executor) + ExecutorCell.cycles]++;
  }

  /** Bolts that were cut short at full speed will soon have read the rest, which spares copying it out of the links. */
  private releaseData(): void {
    this.releaseAt = Math.min(this.releaseAt, this.now + LINGER_MS);
    if (this.isLoaded && this.now < this.releaseAt) return;
    this.releaseAt = Infinity;
    this.post.releaseData();
  }

  private dropExpired(): void {
    const { tracker } = this;
    const open = this.bolts.reduce((sum, bolt) => sum + bolt.inputs.size, this.relayTables.size);
    this.nextExpiryAt = this.now + open / OPEN_INPUTS_PER_MS;
    // A relay that expires here adds its own tree, which must stay for the next time.
    const known = [...tracker.expired];
    this.dropInputs((share) => tracker.hasExpired(share));
    for (const key of known) tracker.expired.delete(key);
  }

  private step(task: Task): boolean {
    const { pace } = task;
    if (pace.isSlow) this.flush();
    const startedAt = this.now;
    task.upkeep(startedAt);
    let worked = false;
    for (let strides = 0; strides < STRIDES_PER_STEP; strides++) {
      const { stride } = pace;
      const before = this.now;
      const done = task.workFor(stride);
      this.now = this.clock.now();
      pace.record(done, this.now - before);
      worked ||= done > 0;
      if (pace.isSlow) {
        this.slowestStepMs = Math.max(this.slowestStepMs, this.now - before);
        task.cells[task.at + TaskCell.slowMs] += this.now - before;
      }
      if (this.now >= this.flushAt) this.flush();
      if (done < stride || pace.isSlow) return worked;
      if (this.now - startedAt >= this.stepMs) break;
    }
    this.isLoaded = true;
    return worked;
  }

  flush(): void {
    this.flushAt = this.now + this.settings.transport.flushIntervalMs;
    this.post.flush();
  }
}
