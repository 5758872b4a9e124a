import { Notice } from '../ack/notice.js';
import type { Courier } from '../ack/tracker.js';
import { WaterspoutError } from '../base/errors.js';
import { Gate } from '../task/gate.js';
import type { Task } from '../task/task.js';

/** What a lane does about its senders while it has more than its credit. */
export interface Pressure {
  readonly isOn: boolean;
  /** `sender` has just added to the lane, which now has `backlogBytes` waiting. */
  apply(sender: Task, backlogBytes: number): void;
  release(): void;
}

/** The senders take no more input until the lane clears. */
export class SenderPressure implements Pressure {
  private senders: Task[] = [];

  get isOn(): boolean {
    return this.senders.length > 0;
  }

  apply(sender: Task): void {
    if (this.senders.includes(sender)) return;
    this.senders.push(sender);
    sender.block();
  }

  release(): void {
    for (const sender of this.senders) sender.unblock();
    this.senders = [];
  }
}

/** Within a cycle, senders that waited for each other would deadlock. They go on, and the way into the cycle is shut. */
export class CyclePressure implements Pressure {
  isOn = false;

  constructor(private readonly congestion: Congestion) {}

  apply(sender: Task, backlogBytes: number): void {
    if (!this.isOn) this.congestion.change(1);
    this.isOn = true;
    const { maxOverflowBytes } = sender.runtime.settings;
    if (backlogBytes <= maxOverflowBytes) return;
    throw new WaterspoutError(
      'OVERFLOW',
      `${sender.label} is in a cycle that has more than maxOverflowBytes (${maxOverflowBytes}) waiting, and so makes tuples faster than it ends them`,
    );
  }

  release(): void {
    if (this.isOn) this.congestion.change(-1);
    this.isOn = false;
  }
}

/** Whether one cycle is backed up, on this executor or any other. While it is, its tasks here take nothing from outside. */
export class Congestion {
  private lanes = 0;
  private readonly executors = new Set<number>();

  constructor(
    private readonly stage: number,
    private readonly tasks: readonly Task[],
    private readonly courier: Courier,
  ) {}

  /** One more or one fewer of this executor's lanes is backed up. */
  change(by: 1 | -1): void {
    this.lanes += by;
    if (this.lanes === (by > 0 ? 1 : 0)) this.announce();
    this.setGates();
  }

  announce(): void {
    this.courier.broadcast(Notice.congestion, this.stage, this.lanes > 0 ? 1 : 0, 0);
  }

  hear(executor: number, isCongested: boolean): void {
    if (isCongested) this.executors.add(executor);
    else this.executors.delete(executor);
    this.setGates();
  }

  private setGates(): void {
    const shut = this.lanes > 0 || this.executors.size > 0 ? Gate.entryShut : 0;
    for (const task of this.tasks) task.gate = (task.gate & ~Gate.entryShut) | shut;
  }
}
