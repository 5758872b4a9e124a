import type { Share } from '../ack/share.js';
import { Queue } from '../base/queue.js';
import type { BoltTask } from './bolt-task.js';
import { Gate } from './gate.js';
import type { Arrival, Intake } from './intake.js';
import type { Origin } from './route.js';

/**
 * During a rebalance, takes all that reaches an output whose listener is busy or missing. The output does not move, and
 * the drain must not wait for its listener, which may itself be waiting for a call that is paused.
 */
export class Shelf implements Intake {
  private readonly shelved = new Queue<Arrival>();

  private constructor(private readonly task: BoltTask) {}

  /** It takes itself away once the pause is over and it is empty. */
  static putBefore(task: BoltTask): void {
    task.intake ??= new Shelf(task);
    task.detour = task.intake;
    task.reviewSaturation();
  }

  get outlastsPause(): boolean {
    return this.task.runtime.isPaused;
  }

  get isSaturated(): boolean {
    return !this.outlastsPause && !(this.isEmpty && this.task.hasFreeCall);
  }

  get isEmpty(): boolean {
    return this.shelved.length === 0;
  }

  get dueAt(): number {
    return !this.outlastsPause || (!this.isEmpty && this.mayExecute) ? 0 : Infinity;
  }

  accept(tuple: unknown, share: Share, origin: Origin): void {
    const { task } = this;
    if (this.isEmpty && this.mayExecute) task.code.execute(task, tuple, share, origin, undefined);
    else {
      share.references++;
      this.shelved.push({ tuple, share, origin });
    }
  }

  work(limit: number): number {
    const { task, shelved } = this;
    let done = 0;
    for (; done < limit && shelved.length > 0 && this.mayExecute; done++) {
      const { tuple, share, origin } = shelved.shift();
      task.code.execute(task, tuple, share, origin, undefined);
      task.runtime.tracker.release(share);
    }
    if (this.isEmpty && !this.outlastsPause) task.intake = task.detour = null;
    task.reviewSaturation();
    return done + task.feed(limit - done);
  }

  /** A call that began once the run was frozen could park its input, and tell an owner that has left. */
  private get mayExecute(): boolean {
    return this.task.mayCall && (this.task.gate & Gate.diverted) === 0;
  }
}
