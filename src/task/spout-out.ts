import { UNTRACKED } from '../ack/share.js';
import { WaterspoutError } from '../base/errors.js';
import { TaskCell } from '../metrics/board.js';
import { Gate } from './gate.js';
import { Out } from './out.js';
import { Attempt } from './replays.js';
import type { Room } from './room.js';
import type { Route } from './route.js';
import type { SpoutTask } from './spout-task.js';

/** The `out` of a spout task. With a `room`, that says when it is full, in place of the task. */
export class SpoutOut extends Out {
  constructor(
    readonly task: SpoutTask,
    private readonly room: Room | null,
  ) {
    super();
  }

  override get full(): boolean {
    return this.room === null ? this.task.full : this.room.isFull();
  }

  override ready(): Promise<void> {
    return this.task.ready(this.room ?? undefined);
  }

  end(error?: unknown): void {
    this.task.end(error === undefined || error === null ? null : 'its source', error);
  }

  reject(record: unknown, id: unknown, cause: unknown): void {
    const { task } = this;
    if (task.gate & Gate.sealed) throw task.stopped();
    const attempt = Object.assign(new Attempt(id, task.defaultRoute, record), { isRejected: true });
    task.probation.afterwards(() => {
      task.cells[task.at + TaskCell.failed]++;
      task.cells[task.at + TaskCell.errored]++;
    });
    task.trees.faults.push({ ticket: task.replays === null ? id : attempt, fault: task.faultOf(cause) });
    task.runtime.wake();
  }

  send(route: Route, tuple: unknown, id: unknown, to: unknown): readonly number[] {
    if (id !== null) return this.sendTracked(route, tuple, id, to);
    this.task.noteUntracked();
    return route.emit(this.task, UNTRACKED, tuple, to);
  }

  private sendTracked(route: Route, tuple: unknown, id: unknown, to: unknown): readonly number[] {
    const { task } = this;
    if (id === undefined) throw this.missingId();
    // A bolt that holds its inputs never backs up, so only this stops a spout that ignores `full`.
    task.checkOverflow(task.trees.limit.measureExcess());
    task.runtime.wake();
    return task.replays === null
      ? task.trees.emit(route, tuple, to, id, false, task.callOf(id))
      : task.replays.emitFirst(route, tuple, to, id);
  }

  private missingId(): WaterspoutError {
    return new WaterspoutError(
      'INVALID_TUPLE',
      `${this.task.label} must give emit a message id after the tuple, or null for a tuple that is not tracked`,
    );
  }
}
