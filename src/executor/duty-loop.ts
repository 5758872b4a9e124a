import type { Clock } from '../base/clock.js';
import { Idler } from '../link/idler.js';
import { ExecutorCell, Idling } from '../metrics/board.js';
import type { Executor } from './executor.js';

/**
 * Runs an executor's duty cycle once per turn of the event loop while there is work, and parks in the event loop when
 * there is none. Three things end a park: a ring, a timer, and `wake` from the user's own timers and promises.
 */
export class DutyLoop {
  /** A turn is running, or will soon. */
  private isAwake = false;
  /** Something made work that the latest cycle may not have seen. */
  private isWanted = false;
  /** It begins so, and is so again between two epochs. */
  private isSuspended = true;
  private isStopped = false;
  private justWorked = false;
  private timerAt = Infinity;
  private cancelTimer = () => {};
  private idler = new Idler(null, 'park');
  /** Where the executor's cells start on the board. */
  private cellsAt = 0;

  constructor(
    private readonly clock: Clock,
    private readonly executor: Executor,
    private readonly afterCycle: () => void,
  ) {}

  /** By the executor's present epoch. */
  resume(idler: Idler): void {
    const { executor } = this;
    this.idler.unpark();
    this.idler = idler;
    this.isSuspended = false;
    this.cellsAt = executor.board.executorAt(executor.executor);
    this.wake();
  }

  suspend(): void {
    this.isSuspended = true;
  }

  wake(): void {
    this.isWanted = true;
    if (this.isAwake) return;
    this.isAwake = true;
    this.clock.soon(this.turn);
  }

  /** For callers that are at the bottom of the stack. */
  wakeNow(): void {
    if (!this.isAwake) this.turn();
  }

  stop(): void {
    this.isStopped = true;
    this.cancelTimer();
  }

  private readonly turn = (): void => {
    if (this.isStopped) return;
    const { executor, idler } = this;
    this.isAwake = !this.isSuspended;
    if (this.isSuspended) return;
    idler.unpark();
    const dueAt = this.cycle();
    if (dueAt > executor.now) {
      executor.board.cells[this.cellsAt + ExecutorCell.idling] = Idling.spinning;
      const isReady = idler.spin(this.justWorked, executor.awaitsPromises);
      this.justWorked = false;
      if (isReady) this.cycle();
      else if (idler.tryPark()) return void this.park(dueAt);
    }
    this.clock.soon(this.turn);
  };

  /** Returns when the next is due. */
  private cycle(): number {
    const { executor, cellsAt } = this;
    const { cells } = executor.board;
    const now = this.clock.now();
    // Ended beforehand, since the work may be one long call.
    if (cells[cellsAt + ExecutorCell.idleSince] !== 0)
      cells[cellsAt + ExecutorCell.idleMs] += now - cells[cellsAt + ExecutorCell.idleSince];
    cells[cellsAt + ExecutorCell.idleSince] = 0;
    this.isWanted = false;
    const worked = executor.cycle(now);
    this.afterCycle();
    this.justWorked ||= worked;
    if (worked) cells[this.cellsAt + ExecutorCell.idling] = Idling.not;
    if (worked || this.isWanted) return 0;
    // One that waits for its receivers has work enough.
    if (!executor.tasks.some((task) => task.full)) cells[cellsAt + ExecutorCell.idleSince] = executor.now;
    return executor.dueAt;
  }

  private park(dueAt: number): void {
    this.isAwake = false;
    this.executor.board.cells[this.cellsAt + ExecutorCell.idling] = Idling.parked;
    // A timer that is early costs one empty cycle, which is less than setting another for every park.
    if (dueAt >= this.timerAt) return;
    this.cancelTimer();
    this.timerAt = dueAt;
    this.cancelTimer = this.clock.after(dueAt - this.clock.now(), () => {
      this.timerAt = Infinity;
      this.wakeNow();
    });
  }
}
