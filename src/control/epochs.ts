import type { Board } from '../metrics/board.js';

/** What one process has for the plan that is in force and, during a rebalance, for the next. */
export class Epochs<T extends { readonly board: Board }> {
  next: T | null = null;

  constructor(public current: T) {}

  /** The one that an executor is started in. Those that a rebalance brings have seats that were vacant. */
  of(executor: number): T {
    return this.current.board.plan.staffed.includes(executor) ? this.current : (this.next ?? this.current);
  }

  /** The rebalance is done, or called off. `epoch` is the one in force from now on. */
  settle(epoch: number): void {
    if (this.next?.board.plan.epoch === epoch) this.current = this.next;
    this.next = null;
  }
}
