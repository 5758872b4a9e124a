import { RoundRobin } from './choosers.js';
import type { FarTask } from './spread.js';

/** Local-or-shuffle for a sender whose thread has none of the tasks: the next in turn, unless the one after has less waiting. */
export class LeastLoaded<Far extends FarTask> {
  private readonly turns: RoundRobin;

  constructor(private readonly tasks: readonly Far[]) {
    this.turns = new RoundRobin(tasks.length, 0);
    for (const task of tasks) task.watch(true);
  }

  next(): Far {
    const { tasks } = this;
    const turn = this.turns.next();
    const after = tasks[(turn + 1) % tasks.length];
    return after.backlog < tasks[turn].backlog ? after : tasks[turn];
  }
}
