import type { Share } from '../ack/share.js';
import { Queue } from '../base/queue.js';
import type { Key } from '../codec/fields.js';
import type { BoltTask } from './bolt-task.js';
import type { Arrival, Intake } from './intake.js';
import type { Origin } from './route.js';

const WAITING_PER_CALL = 4;
const FEWEST_WAITING = 64;

/** Keeps each key in order in a bolt with `concurrency`: a tuple waits while an earlier one with its key is in flight. */
export class KeyedIntake implements Intake {
  /** The keys in flight or next in turn, each with the tuples behind it. */
  private readonly busy = new Map<Key, Queue<Arrival> | null>();
  /** Keys with tuples waiting and no call in flight. */
  private readonly turns = new Queue<Key>();
  private waiting = 0;
  private readonly mostWaiting: number;

  constructor(private readonly task: BoltTask) {
    this.mostWaiting = Math.max(FEWEST_WAITING, task.node.concurrency * WAITING_PER_CALL);
  }

  get isSaturated(): boolean {
    return !this.task.hasFreeCall || this.turns.length > 0 || this.waiting >= this.mostWaiting;
  }

  get isEmpty(): boolean {
    return this.waiting === 0;
  }

  get dueAt(): number {
    return this.turns.length > 0 ? 0 : Infinity;
  }

  accept(tuple: unknown, share: Share, origin: Origin): void {
    const key = origin.keyOf?.(tuple);
    const behind = key === undefined ? undefined : this.busy.get(key);
    if (behind === undefined) {
      if (this.startsAsync(tuple, share, origin, key) && key !== undefined) this.busy.set(key, null);
      return;
    }
    const queue = behind ?? new Queue<Arrival>();
    if (behind === null) this.busy.set(key as Key, queue);
    share.references++;
    queue.push({ tuple, share, origin });
    this.waiting++;
    this.task.reviewSaturation();
  }

  ended(key: Key): void {
    if (this.busy.get(key)?.length) this.turns.push(key);
    else this.busy.delete(key);
  }

  work(limit: number): number {
    const { task } = this;
    let done = 0;
    for (; done < limit && this.turns.length > 0 && task.mayCall; done++) {
      const key = this.turns.shift();
      const { tuple, share, origin } = (this.busy.get(key) as Queue<Arrival>).shift();
      this.waiting--;
      if (!this.startsAsync(tuple, share, origin, key)) this.ended(key);
      task.runtime.tracker.release(share);
      task.reviewSaturation();
    }
    return done + task.feed(limit - done);
  }

  private startsAsync(tuple: unknown, share: Share, origin: Origin, key: Key | undefined): boolean {
    const { task } = this;
    const before = task.inFlight;
    task.code.execute(task, tuple, share, origin, key);
    return task.inFlight > before;
  }
}
