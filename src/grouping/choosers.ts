// Each chooser picks among the tasks of one bolt, by their index. An executor has one per edge.

import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { finishHash } from './hash.js';

export class RoundRobin {
  private last: number;

  /** Senders that start at different places do not all hit one task first. */
  constructor(
    private readonly tasks: number,
    start: number,
  ) {
    this.last = (start + tasks - 1) % tasks;
  }

  next(): number {
    this.last = this.last + 1 === this.tasks ? 0 : this.last + 1;
    return this.last;
  }
}

/** Gives each key two tasks, and each tuple the one that this sender has used less. */
export class PartialKey {
  private readonly sent: Float64Array;

  constructor(private readonly tasks: number) {
    this.sent = new Float64Array(tasks);
  }

  next(hash: number): number {
    const { tasks, sent } = this;
    const mixed = finishHash(hash);
    const first = ((mixed >>> 16) * tasks) >>> 16;
    const second = (first + 1 + (((mixed & 0xffff) * (tasks - 1)) >>> 16)) % tasks;
    const chosen = sent[second] < sent[first] ? second : first;
    sent[chosen]++;
    return chosen;
  }
}

export class Custom {
  private readonly taskIds: readonly number[];
  private readonly indexes: ReadonlyMap<unknown, number>;

  /** `where` names the edge in errors. */
  constructor(
    private readonly choose: (tuple: unknown, tasks: readonly number[]) => unknown,
    taskIds: readonly number[],
    private readonly where: string,
  ) {
    this.taskIds = Object.freeze([...taskIds]);
    this.indexes = new Map(taskIds.map((id, index) => [id, index]));
  }

  next(tuple: unknown): number[] {
    const { choose } = this;
    const chosen = choose(tuple, this.taskIds);
    return Array.isArray(chosen) ? Array.from(chosen, (id) => this.indexOf(id)) : [this.indexOf(chosen)];
  }

  private indexOf(id: unknown): number {
    const index = this.indexes.get(id);
    if (index !== undefined) return index;
    throw new WaterspoutError(
      'INVALID_TUPLE',
      `${this.where} chose ${preview(id)}, which is not one of the task ids that it was given: ${preview(this.taskIds)}`,
    );
  }
}
