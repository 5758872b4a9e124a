import { UNTRACKED } from '../ack/share.js';
import { preview } from '../base/preview.js';
import { TaskCell } from '../metrics/board.js';
import { type BoltOut, TickOut } from './bolt-out.js';
import type { BoltTask } from './bolt-task.js';
import { Gate } from './gate.js';
import { Ticker } from './ticker.js';

/** A bolt task's calls that have no input: `tick` and `finish`. */
export class BoltPhases {
  readonly out: TickOut;
  private ticker: Ticker | null = null;
  private executedAtTick = 0;
  private tickEmitted = false;
  /** At the end, the untracked inputs among `overdue` are given up if they are still held at `giveUpAt`. */
  private overdue: ReadonlySet<BoltOut> = new Set();
  private giveUpAt = Infinity;

  constructor(private readonly task: BoltTask) {
    this.out = new TickOut(task);
  }

  get dueAt(): number {
    return this.task.runtime.isPaused ? Infinity : Math.min(this.ticker?.dueAt ?? Infinity, this.giveUpAt);
  }

  /** It has been given state or inputs, which its next tick may have to deal with. */
  noteNews(): void {
    this.executedAtTick = -1;
  }

  startTicking(tickMs: number): void {
    this.ticker = new Ticker(tickMs, this.task.runtime.clock);
    this.ticker.set();
  }

  upkeep(now: number): void {
    if (now >= this.giveUpAt) this.giveUp();
    const { ticker, task } = this;
    if (ticker === null || now < ticker.dueAt || task.runtime.isPaused) return;
    const dueMs = ticker.take();
    // A sealed task has had its last tick, and a bolt downstream may be in `finish`.
    if (dueMs === null || task.gate & Gate.sealed) return;
    // Ticks that only feed other bolts could keep a drain from ever ending.
    const isIdle = this.tickEmitted && !this.hasNews && task.inputs.size === 0;
    if (task.runtime.isDraining && isIdle) ticker.set();
    else this.tick(dueMs, () => ticker.set());
  }

  /** Ticks ahead of time, for the multiple that is next. */
  async lastTick(onlyWithNews: boolean): Promise<void> {
    const { ticker } = this;
    if (ticker === null || (onlyWithNews && !this.hasNews)) return;
    await new Promise<void>((resolve) => this.tick(ticker.nextMs, resolve));
  }

  async finish(): Promise<void> {
    const { task } = this;
    if (task.bolt.finish) {
      this.ticker = null;
      task.enter('finishing');
      await new Promise<void>((resolve, reject) => {
        task.exclusively(
          () => task.bolt.finish?.(this.out),
          (threw, cause) => (threw ? reject(task.errorIn('finish', cause)) : resolve()),
        );
      });
      if (!task.aborter.signal.aborted) task.enter('open');
    }
    this.giveLastChance();
    task.runtime.wake();
  }

  private get hasNews(): boolean {
    return this.count(TaskCell.executed) > this.executedAtTick;
  }

  private count(cell: number): number {
    return this.task.cells[this.task.at + cell];
  }

  private tick(dueMs: number, afterwards: () => void): void {
    const { task } = this;
    let emittedBefore = 0;
    task.exclusively(
      () => {
        this.executedAtTick = this.count(TaskCell.executed);
        emittedBefore = this.count(TaskCell.emitted);
        return task.bolt.tick?.(this.out, dueMs);
      },
      (threw, cause) => {
        this.tickEmitted = this.count(TaskCell.emitted) > emittedBefore;
        if (threw) {
          const fault = task.faultOf(cause);
          task.noteFault(fault);
          task.reportUnhandled(fault, 1, task.errorIn('tick', cause).message);
        }
        afterwards();
      },
    );
  }

  /** It goes on until the task closes, since an upstream `finish` or a cycle can still bring inputs. */
  private giveLastChance(): void {
    const { inputs, runtime } = this.task;
    this.overdue = new Set(inputs.list());
    this.giveUpAt = runtime.clock.now() + runtime.settings.messageTimeoutMs;
  }

  /** They have no tree to time out, and the end would wait for them for ever. */
  private giveUp(): void {
    const { task, overdue } = this;
    this.giveLastChance();
    for (const { tuple } of task.inputs.dropExpired((share, input) => share === UNTRACKED && overdue.has(input))) {
      const message = `${task.label} never settled ${preview(tuple)}, which it held at the end. Ack or fail held inputs in finish`;
      task.reportUnhandled({ kind: 'timeout', component: task.node.id, message, place: null }, 1, message);
    }
  }
}
