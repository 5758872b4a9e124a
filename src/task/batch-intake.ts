import type { Share } from '../ack/share.js';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { Key } from '../codec/fields.js';
import { TaskCell } from '../metrics/board.js';
import type { BoltOut } from './bolt-out.js';
import type { BoltTask } from './bolt-task.js';
import type { Intake } from './intake.js';
import type { Origin } from './route.js';

export type ExecuteBatch = (tuples: readonly unknown[], outOf: (index: number) => BoltOut) => unknown;

/**
 * Gathers the inputs of a bolt with `executeBatch`. It has a reference to each one's share until the call has begun.
 * Only an input that has to wait, for its batch or for a promise, becomes one of the task's open inputs.
 */
export class BatchIntake implements Intake {
  private gathered: BoltOut[] = [];
  private lingerEnd = 0;
  /** The keys of the batches in flight, if there can be several. */
  private readonly busyKeys: Set<Key> | null;
  /** All that is gathered has a key in flight. */
  private isBlocked = false;

  constructor(
    private readonly task: BoltTask,
    private readonly executeBatch: ExecuteBatch,
    keepsKeysInOrder: boolean,
  ) {
    this.busyKeys = keepsKeysInOrder ? new Set() : null;
  }

  get isSaturated(): boolean {
    return this.gathered.length >= this.task.node.batch.maxSize;
  }

  get isEmpty(): boolean {
    return this.gathered.length === 0;
  }

  get dueAt(): number {
    if (this.isEmpty || this.isBlocked) return Infinity;
    return this.isSaturated || this.task.runtime.isDraining ? 0 : this.lingerEnd;
  }

  accept(tuple: unknown, share: Share, origin: Origin): void {
    const { task } = this;
    const input = new task.code.Out(task, share, origin, tuple);
    const { lingerMs } = task.node.batch;
    share.references++;
    if (lingerMs > 0 || task.inFlight > 0) task.inputs.keep(input);
    if (this.gathered.push(input) === 1) this.lingerEnd = lingerMs > 0 ? task.runtime.clock.now() + lingerMs : 0;
    // Each of these brings `dueAt` forward, and the tuple may have come from a timer or a promise.
    if (this.gathered.length === 1 || this.isBlocked || this.isSaturated) task.runtime.wake();
    this.isBlocked = false;
    if (this.isSaturated) task.reviewSaturation();
  }

  work(): number {
    const { task } = this;
    task.feed(task.node.batch.maxSize);
    if (!task.mayCall || this.dueAt > task.runtime.now) return 0;
    const batch = this.takeBatch();
    this.isBlocked = batch.length === 0;
    if (this.isBlocked) return 0;
    const keys = this.busyKeys === null ? [] : batch.map(keyOf).filter((key) => key !== undefined);
    for (const key of keys) this.busyKeys?.add(key);
    task.cells[task.at + TaskCell.executed] += batch.length;
    task.cells[task.at + TaskCell.batches]++;
    const shares = batch.map((input) => input.share as Share);
    task.call(
      () =>
        this.executeBatch(
          batch.map((input) => input.tuple),
          (index) => batch[index] ?? this.refuseIndex(index, batch),
        ),
      (threw, error) => {
        for (const key of keys) this.busyKeys?.delete(key);
        this.isBlocked = false;
        if (threw) this.fail(batch, error);
        else for (const input of batch) task.inputs.returned(input);
      },
    );
    for (const input of batch) task.inputs.keep(input);
    for (const share of shares) task.runtime.tracker.release(share);
    return 1;
  }

  /** The inputs whose keys are free, up to the first replay. A replay goes alone. */
  private takeBatch(): BoltOut[] {
    const { gathered, busyKeys } = this;
    const isReplay = (input: BoltOut) => input.share?.isReplay === true;
    this.gathered = [];
    if (!busyKeys?.size && !gathered.some(isReplay)) return gathered;
    const batch: BoltOut[] = [];
    let isClosed = false;
    for (const input of gathered) {
      const isFree = !busyKeys?.has(keyOf(input) as Key);
      const joins = isFree && !isClosed && (batch.length === 0 || !isReplay(input));
      if (isFree && isReplay(input)) isClosed = true;
      (joins ? batch : this.gathered).push(input);
      this.task.inputs.keep(input);
    }
    return batch;
  }

  /** Inputs that the call settled before it threw stay settled. If that is all of them, the error must still be heard. */
  private fail(batch: readonly BoltOut[], error: unknown): void {
    const open = batch.filter((input) => input.share !== null);
    for (const input of open.length > 0 ? open : [batch[0]]) this.task.inputs.fail(input, error);
  }

  private refuseIndex(index: unknown, batch: readonly BoltOut[]): never {
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${this.task.label} called outOf(${preview(index)}) in a batch of ${batch.length}`,
    );
  }
}

function keyOf(input: BoltOut): Key | undefined {
  return input.origin.keyOf?.(input.tuple);
}
