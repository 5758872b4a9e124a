import { type Fault, failureOf } from '../ack/fault.js';
import type { Share } from '../ack/share.js';
import { WaterspoutError } from '../base/errors.js';
import { messageOf } from '../base/preview.js';
import { TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { Pace } from '../flow/pace.js';
import { ExecutorCell, Phase, TaskCell } from '../metrics/board.js';
import { errorNote, NoteQuota } from '../metrics/recent-errors.js';
import type { Context } from '../topology/components.js';
import type { ComponentNode } from '../topology/graph.js';
import type { TaskPlan } from '../topology/plan.js';
import { taskLabel } from '../topology/task-label.js';
import { Diversion } from './diversion.js';
import { Gate } from './gate.js';
import { Room } from './room.js';
import type { Route } from './route.js';
import type { Run, Runtime } from './runtime.js';

/** What spouts' and bolts' tasks have in common: a life, counters, and being held back by those they send to. */
export abstract class Task<Node extends ComponentNode = ComponentNode> {
  gate: number = Gate.closed;
  readonly id: number;
  readonly index: number;
  /** Where its cells start on the board. */
  at!: number;
  cells!: Float64Array;
  /** Its executor's epoch or, until a rebalance that has opened it is over, the next. */
  run!: Run;
  readonly label: string;
  /** Its `close` is over. */
  isClosed = false;
  /** It is a bolt's, and a rebalance has replaced or removed it. */
  isReplaced = false;
  /** A rebalance has opened it in vain, so what it emits is dropped: a bolt's for good, a spout's until `open` is over. */
  isDiscarded = false;
  /** The components whose numbers of tasks it asked for as it opened. */
  readonly countsKnown = new Set<number>();
  readonly pace = new Pace();
  readonly aborter = new AbortController();
  readonly diversion = new Diversion(this);
  /** By stream name. Routing sets them before the task opens. */
  routes!: ReadonlyMap<string, Route>;
  defaultRoute!: Route;
  private runningAt!: number;
  private readonly noteQuota = new NoteQuota();
  private hasWarned = false;
  private blockedLanes = 0;
  private overflowBytes = 0;
  private opening: Promise<void> | null = null;
  /** From before its `open` is called, whereas `opening` is there only once that has returned. */
  private isInOpen = false;
  private readonly rooms: Room[] = [];
  private readonly room = this.addRoom(() => this.full);

  constructor(
    readonly node: Node,
    readonly plan: TaskPlan,
    readonly runtime: Runtime,
    run: Run,
  ) {
    this.id = plan.id;
    this.index = plan.index;
    this.label = taskLabel(run.graph, plan);
    this.useEpoch(run);
    this.cells[this.at + TaskCell.queued] = 0;
    this.enter('opening');
  }

  /** When `work` or `upkeep` next has something to do, by the clock's `now`. Infinity if it waits for others. */
  abstract get dueAt(): number;
  /** Nothing is queued or running. */
  abstract get isQuiet(): boolean;
  /** Once per duty cycle, if the task is due: what depends on time. */
  abstract upkeep(now: number): void;
  /** Makes up to `limit` calls to the user's code. Returns how many of them did something. */
  protected abstract work(limit: number): number;
  /** Calls the user's `open`, and takes what it gives. */
  protected abstract create(restored: unknown): Promise<void>;
  /** Calls the user's `close`. */
  protected abstract dispose(): unknown;

  get full(): boolean {
    return (this.gate & Gate.full) !== 0;
  }

  routeNamed(stream: string): Route {
    return this.routes.get(stream) as Route;
  }

  async open(restored: unknown): Promise<void> {
    this.isInOpen = true;
    this.opening = this.create(restored);
    await this.opening;
    this.opening = null;
    this.isInOpen = false;
    if (this.aborter.signal.aborted) return;
    this.gate &= ~Gate.closed;
    this.enter('open');
    this.runtime.wake();
  }

  async close(): Promise<void> {
    this.gate |= Gate.closed | Gate.sealed;
    this.enter('closing');
    try {
      this.asRunning(() => this.aborter.abort(this.stopped()));
      for (const room of this.rooms) room.release();
      // What an `open` under way acquires must be closed too, before the thread ends. Its error is reported by `open`.
      if (this.opening !== null) await this.opening.catch(() => {});
      await this.asRunning(() => this.dispose());
    } catch (error) {
      throw this.errorIn('close', error);
    } finally {
      this.isClosed = true;
      this.enter('closed');
    }
  }

  /** Resolves when the task is no longer full, or has to stop: its next `emit` then says so. */
  ready(room = this.room): Promise<void> {
    return this.aborter.signal.aborted ? Promise.reject(this.stopped()) : room.wait();
  }

  /** One more lane has no credit for what this task sent. */
  block(): void {
    this.blockedLanes++;
    this.gate |= Gate.full;
  }

  unblock(): void {
    if (--this.blockedLanes > 0) return;
    this.gate &= ~Gate.full;
    if ((this.gate & Gate.diverted) === 0) this.forgetOverflow();
  }

  forgetOverflow(): void {
    this.overflowBytes = 0;
    this.announceRoom();
  }

  /** Generated code asks before it delivers the tuple of a task that is full, sealed or diverted. False if it must not. */
  admits(size: number, stream: string, share: Share, tuple: object, to: unknown): boolean {
    if (this.gate & Gate.sealed) {
      this.refuseEmit();
      return false;
    }
    this.checkOverflow(this.overflowBytes + size + TUPLE_OVERHEAD_BYTES);
    this.overflowBytes += size + TUPLE_OVERHEAD_BYTES;
    if ((this.gate & Gate.diverted) === 0) return true;
    this.diversion.add(this.routeNamed(stream), share, tuple, to);
    return false;
  }

  /** It may emit no more. A replaced bolt's timers run on, and an error in one would end a thread that others need. */
  refuseEmit(): readonly number[] {
    if (this.isDiscarded || (this.isClosed && this.isReplaced)) return this.dropLate();
    throw this.stopped();
  }

  /** It has emitted or settled something that a rebalance has taken from it. Returns the emit's targets. */
  dropLate(): readonly number[] {
    const message =
      `${this.label} emitted or settled a tuple after a rebalance had closed it or moved that input, to no effect. ` +
      'Timers do not move: clear them in close, and do what is due in tick';
    if (!this.hasWarned) this.runtime.report({ type: 'log', level: 'warn', fields: { task: this.id }, message });
    this.hasWarned = true;
    return [];
  }

  /** `bytes` is what the task has emitted while full. */
  checkOverflow(bytes: number): void {
    if (bytes > this.runtime.settings.maxOverflowBytes) throw this.overflow();
  }

  private overflow(): WaterspoutError {
    const { maxOverflowBytes } = this.runtime.settings;
    const when =
      this.gate & Gate.diverted
        ? 'during a rebalance, all of which must wait for that to end. Emit less at a time, or raise that option'
        : 'while downstream is backed up. In a loop that emits a great deal, write `if (out.full) await out.ready()`';
    const message = `${this.label} has emitted more than maxOverflowBytes (${maxOverflowBytes}) ${when}`;
    return new WaterspoutError('OVERFLOW', message);
  }

  /** `work`, shown on the board as this task's. No other task is running, since only the executor calls it. */
  workFor(limit: number): number {
    this.cells[this.runningAt] = this.id;
    const done = this.work(limit);
    this.cells[this.runningAt] = 0;
    return done;
  }

  /** Shows on the board that `action` is this task's doing. */
  asRunning<T>(action: () => T): T {
    const { cells, runningAt } = this;
    const caller = cells[runningAt];
    cells[runningAt] = this.id;
    try {
      return action();
    } finally {
      cells[runningAt] = caller;
    }
  }

  noteUntracked(): void {
    if (this.cells[this.at + TaskCell.untracked]++ === 0) this.reportUntracked();
  }

  private reportUntracked(): void {
    this.runtime.report({ type: 'untracked', component: this.node.index });
  }

  /** For the run's list of recent errors. */
  noteFault(fault: Fault): void {
    const { runtime } = this;
    if (this.noteQuota.take(runtime.now)) runtime.report({ type: 'error', note: errorNote(this.id, fault) });
  }

  /** Tells the coordinator of a failure that no spout will handle. */
  reportUnhandled(fault: Fault, attempt: number, message: string): void {
    this.runtime.report({ type: 'failure', message, cause: fault.cause, failure: failureOf(fault, attempt) });
  }

  /** The error that ends the run when the user's `method` has thrown. */
  errorIn(method: string, cause: unknown): WaterspoutError {
    return new WaterspoutError('FATAL', `${this.label} failed in ${method}: ${messageOf(cause)}`, { cause });
  }

  /** The same as a tuple's failure. */
  faultIn(action: string, cause: unknown): Fault {
    return { ...this.faultOf(cause), message: this.errorIn(action, cause).message };
  }

  /** What the user's code threw, or gave as a reason. */
  faultOf(cause: unknown, place: string | null = null): Fault {
    return { kind: 'error', component: this.node.id, message: messageOf(cause), place, cause };
  }

  get isOpening(): boolean {
    return this.isInOpen && !this.aborter.signal.aborted;
  }

  protected addRoom(isFull: () => boolean): Room {
    const room = new Room(isFull);
    this.rooms.push(room);
    return room;
  }

  /** Someone awaits `ready`, and need not. */
  protected get owesRoom(): boolean {
    return this.rooms.some((room) => room.isOwed);
  }

  protected announceRoom(): void {
    for (const room of this.rooms) if (room.isOwed) room.release();
  }

  enter(phase: keyof typeof Phase): void {
    this.cells[this.at + TaskCell.phase] = Phase[phase];
  }

  /** Calls the user's `open`. */
  protected async callOpen(context: Context, out?: unknown): Promise<unknown> {
    if (this.node.port !== null) return this.runtime.openPort(this);
    try {
      return await this.asRunning(() => this.node.open(context, out));
    } catch (error) {
      const refused = error instanceof WaterspoutError && error.code === 'INVALID_TOPOLOGY';
      throw refused ? error : this.errorIn('open', error);
    }
  }

  stopped(): WaterspoutError {
    return new WaterspoutError('STOPPED', `${this.label} has stopped, and can emit no more`);
  }

  /** Its first, or the next if it is kept. */
  useEpoch(run: Run): void {
    const { board } = run;
    this.run = run;
    this.at = board.taskAt(this.id);
    this.cells = board.cells;
    this.runningAt = board.executorAt(this.runtime.executor) + ExecutorCell.running;
  }
}
