import { Notice } from '../ack/notice.js';
import { type Share, UNTRACKED } from '../ack/share.js';
import { preview } from '../base/preview.js';
import { TaskCell } from '../metrics/board.js';
import { type BoltOut, InputState } from './bolt-out.js';
import type { Task } from './task.js';

const SPARE_HOLES = 64;

/** Settles a bolt task's inputs, and keeps those that outlive their call: held, awaited, or gathered for a batch. */
export class OpenInputs {
  size = 0;
  /** Oldest first, with holes where others were. */
  private readonly kept: (BoltOut | null)[] = [];
  /** Kept since the last duty cycle. Most promises settle before the next, and their trees' owners need never know. */
  private fresh: BoltOut[] = [];

  constructor(private readonly task: Task) {}

  get hasFresh(): boolean {
    return this.fresh.length > 0;
  }

  /** Oldest first. */
  list(): BoltOut[] {
    return this.kept.filter((input) => input !== null);
  }

  keep(input: BoltOut): void {
    if (input.state & (InputState.kept | InputState.expired) || input.share === null) return;
    input.state |= InputState.kept;
    this.add(input);
    input.share.references++;
    this.announceLater(input);
  }

  hold(input: BoltOut): void {
    if (input.state & InputState.held) return;
    input.state |= InputState.held;
    if (input.state & InputState.parked) {
      // Its owner knows it as awaited, and is told again.
      this.unpark(input, input.share as Share);
      this.announceLater(input);
    }
    this.keep(input);
  }

  /** The call that had the input has returned or resolved. */
  returned(input: BoltOut): void {
    if ((input.state & InputState.held) === 0) this.ack(input);
  }

  ack(input: BoltOut): void {
    if (input.share !== null) this.settle(input, input.share, TaskCell.acked);
  }

  fail(input: BoltOut, cause: unknown): void {
    const { task } = this;
    const { share } = input;
    if (input.state & InputState.failed) return;
    input.state |= InputState.failed;
    if (share === null || share === UNTRACKED || !share.silent) {
      const place = `${task.label} failed on ${preview(input.tuple)}`;
      const fault = task.faultOf(cause, place);
      task.noteFault(fault);
      if (share === null || share === UNTRACKED) task.reportUnhandled(fault, 1, `${place}: ${fault.message}`);
      else task.runtime.tracker.fail(share, fault);
    }
    if (share === null) return;
    if ((input.state & InputState.expired) === 0) task.cells[task.at + TaskCell.errored]++;
    this.settle(input, share, TaskCell.failed);
  }

  touch({ share }: BoltOut): void {
    if (share !== null) this.task.runtime.tracker.tell(share, Notice.touch);
  }

  /** Tells their trees' owners of the inputs that have stayed. */
  announce(): void {
    const { id, runtime } = this.task;
    for (const input of this.fresh) {
      if ((input.state & (InputState.kept | InputState.parked)) !== InputState.kept) continue;
      input.state |= InputState.parked;
      runtime.tracker.tell(input.share as Share, Notice.park, input.state & InputState.held ? id : -id);
    }
    this.fresh = [];
  }

  /** Lets go of the inputs whose trees are over. The bolt may still emit from them or settle them, to no effect. */
  dropExpired(isOver: (share: Share, input: BoltOut) => boolean): BoltOut[] {
    const expired = this.list().filter((input) => isOver(input.share as Share, input));
    for (const input of expired) {
      this.remove(input);
      input.state = (input.state | InputState.expired) & ~InputState.parked;
      this.task.cells[this.task.at + TaskCell.failed]++;
      this.task.cells[this.task.at + TaskCell.expired]++;
    }
    return expired;
  }

  /** The caller takes its reference, if it is open. */
  giveAway(input: BoltOut): void {
    if (input.state & InputState.kept) this.remove(input);
    input.state = (input.state & InputState.held) | InputState.given | InputState.expired;
    input.share = null;
  }

  /** Another task has given it away, in this state. */
  adopt(input: BoltOut, state: number): void {
    input.state = state;
    if (state & InputState.kept) this.add(input);
  }

  private announceLater(input: BoltOut): void {
    if (input.share !== UNTRACKED && this.fresh.push(input) === 1) this.task.runtime.wake();
  }

  private settle(input: BoltOut, share: Share, counter: number): void {
    const { task } = this;
    input.share = null;
    if (input.state & InputState.expired) return;
    task.cells[task.at + counter]++;
    if ((input.state & InputState.kept) === 0) return;
    if (input.state & InputState.parked) this.unpark(input, share);
    this.remove(input);
    task.runtime.tracker.release(share);
    task.runtime.wake();
  }

  private unpark(input: BoltOut, share: Share): void {
    input.state &= ~InputState.parked;
    this.task.runtime.tracker.tell(share, Notice.resume);
  }

  private add(input: BoltOut): void {
    input.index = this.kept.push(input) - 1;
    this.size++;
  }

  private remove(input: BoltOut): void {
    const { kept } = this;
    input.state &= ~InputState.kept;
    if (input.index === kept.length - 1) kept.pop();
    else kept[input.index] = null;
    if (kept.length <= --this.size * 2 + SPARE_HOLES) return;
    let length = 0;
    for (const each of kept) {
      if (each === null) continue;
      each.index = length;
      kept[length++] = each;
    }
    kept.length = length;
  }
}
