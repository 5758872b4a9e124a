import { Queue } from '../base/queue.js';
import type { BoltTask } from './bolt-task.js';
import { Gate, stopBits } from './gate.js';
import type { Arrival, Inlet } from './intake.js';

/** The inputs that replaced tasks still held. They are older than any other, so the task takes no other before them. */
export class Redelivery implements Inlet {
  readonly stopBits = stopBits(true) & ~Gate.catchingUp;
  private readonly inputs = new Queue<Arrival>();

  private constructor(private readonly task: BoltTask) {}

  /** Each input brings a reference to its share. */
  static to(task: BoltTask, inputs: readonly Arrival[]): void {
    const inlet = task.findInlet((each) => each instanceof Redelivery) ?? new Redelivery(task);
    for (const input of inputs) inlet.inputs.push(input);
    task.gate |= Gate.catchingUp;
    task.activate(inlet);
  }

  get isEmpty(): boolean {
    return this.inputs.length === 0;
  }

  feed(limit: number): number {
    const { task, inputs } = this;
    let done = 0;
    for (; done < limit && inputs.length > 0 && (task.gate & this.stopBits) === 0; done++) {
      const { tuple, share, origin } = inputs.shift();
      task.code.accept(task, tuple, share, origin);
      task.runtime.tracker.release(share);
    }
    if (this.isEmpty) task.gate &= ~Gate.catchingUp;
    return done;
  }
}
