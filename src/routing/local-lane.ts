import type { Share } from '../ack/share.js';
import { Queue } from '../base/queue.js';
import { CreditWindow, TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { TaskCell } from '../metrics/board.js';
import type { BoltTask } from '../task/bolt-task.js';
import { Gate, stopBits } from '../task/gate.js';
import type { Arrival, Inlet } from '../task/intake.js';
import type { Origin } from '../task/route.js';
import type { Task } from '../task/task.js';
import type { Pressure } from './pressure.js';

interface Entry extends Arrival {
  readonly bytes: number;
}

/** Tuples for a task on the sender's own thread that could not take them at once. */
export class LocalLane implements Inlet {
  readonly stopBits: number;
  private readonly entries = new Queue<Entry>();
  private readonly window = new CreditWindow();
  /** A sender outside the cycle must not call the task past what waits here. One within it never calls at all. */
  private readonly queuedBit: number;

  constructor(
    private readonly task: BoltTask,
    inCycle: boolean,
    private readonly pressure: Pressure,
  ) {
    this.stopBits = stopBits(inCycle);
    this.queuedBit = inCycle ? 0 : Gate.queued;
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  /** A task that is only held back by its own receivers would do no better on another thread. */
  get backlog(): number {
    const { gate } = this.task;
    return gate === 0 || gate & Gate.full ? 0 : this.entries.length + 1;
  }

  push(sender: Task, tuple: unknown, share: Share, origin: Origin, size: number): void {
    const { task, window } = this;
    const bytes = size + TUPLE_OVERHEAD_BYTES;
    if (this.isEmpty) {
      task.gate |= this.queuedBit;
      task.activate(this);
    }
    share.references++;
    this.entries.push({ tuple, share, origin, bytes });
    task.cells[task.at + TaskCell.queued]++;
    window.spend(bytes, true);
    if (window.isOpen) return;
    window.holdBack();
    this.pressure.apply(sender, window.outstandingBytes);
  }

  feed(limit: number): number {
    const { task, entries, window } = this;
    const { runtime, code } = task;
    let done = 0;
    let consumedBytes = 0;
    for (; done < limit && entries.length > 0 && (task.gate & this.stopBits) === 0; done++) {
      const { tuple, share, origin, bytes } = entries.shift();
      consumedBytes += bytes;
      code.accept(task, tuple, share, origin);
      runtime.tracker.release(share);
    }
    task.cells[task.at + TaskCell.queued] -= done;
    if (this.isEmpty) task.gate &= ~this.queuedBit;
    window.grant(consumedBytes, done, this.isEmpty, runtime.now);
    if (this.pressure.isOn && window.isOpen) this.pressure.release();
    return done;
  }
}
