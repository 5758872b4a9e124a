import type { Clock } from '../base/clock.js';
import { WaterspoutError } from '../base/errors.js';
import { unlessCalled } from '../base/promises.js';
import type { Run } from '../task/runtime.js';
import type { Crew } from './crew.js';
import { listLeftovers, unclosedTasks, unfinishedWork } from './leftovers.js';
import type { Roster } from './roster.js';

/** What tasks get to close after a fatal error. */
const ABORT_MS = 5000;
/** A stop gives up its drain this long before its deadline, or a tenth of its time, so that tasks can still close. */
const CLOSE_RESERVE_MS = 250;

/** Closes a run, by its deadline if it has one, and settles `done` with the first thing that went wrong. */
export class Ending {
  isClosing = false;
  private readonly outcome = Promise.withResolvers<void>();
  private errors: unknown[] = [];
  /** What a stop gave up on. */
  private unfinished: string[] | null = null;
  private isOver = false;
  private readonly cancelWaits = new Set<() => void>();

  constructor(
    private readonly coordinator: { readonly run: Run },
    private readonly roster: Roster,
    private readonly clock: Clock,
    private readonly crew: Pick<Crew, 'disband'>,
    private readonly onOver: () => void,
  ) {
    // A run keeps its process alive, also while it only waits.
    this.after(Infinity, () => {});
  }

  get done(): Promise<void> {
    return this.outcome.promise;
  }

  get isFailing(): boolean {
    return this.errors.length > 0;
  }

  /** A timer that does not outlive the run. Returns the way to cancel it. */
  after(delayMs: number, action: () => void): () => void {
    if (this.isOver) return () => {};
    const cancel = () => {
      this.cancelWaits.delete(cancel);
      cancelTimer();
    };
    const cancelTimer = this.clock.after(delayMs, () => {
      this.cancelWaits.delete(cancel);
      action();
    });
    this.cancelWaits.add(cancel);
    return cancel;
  }

  /** Settles as `work` does, or rejects with what `errorOf` gives if the run is over first. */
  unlessOver<T>(work: Promise<T>, errorOf: () => unknown): Promise<T> {
    const giveUp = () => Promise.reject(errorOf());
    return this.isOver ? Promise.race([giveUp(), work]) : unlessCalled(this.cancelWaits, work, giveUp);
  }

  /** The run will fail with this, unless it has an error already, or a stop has given up and caused this one. */
  note(error: unknown): void {
    if (!this.isFailing && this.unfinished === null) this.errors = [error];
  }

  abort(error: unknown): void {
    this.note(error);
    if (!this.isClosing) this.after(ABORT_MS, () => this.conclude());
    this.close();
  }

  close(): void {
    if (this.isClosing) return;
    this.isClosing = true;
    void this.roster
      .close((error) => this.note(error))
      .then(() => (this.unfinished === null ? this.conclude() : undefined));
  }

  setDeadline(timeoutMs: number): void {
    const reserveMs = Math.min(CLOSE_RESERVE_MS, timeoutMs / 10);
    this.after(timeoutMs - reserveMs, () => {
      // Set only now: Node can fire overdue timers out of order, and a run that concludes first never closes its tasks.
      this.after(reserveMs, () => this.timeOut(timeoutMs));
      if (!this.isClosing) this.unfinished = unfinishedWork(this.coordinator.run);
      this.close();
    });
  }

  private timeOut(timeoutMs: number): void {
    const leftovers = [...(this.unfinished ?? []), ...unclosedTasks(this.coordinator.run)];
    const what =
      leftovers.length > 0
        ? listLeftovers(leftovers)
        : " A retry's backoff, a tick, a callback or the output was still under way.";
    this.errors.push(new WaterspoutError('TIMEOUT', `The run did not stop within ${timeoutMs} ms.${what}`));
    void this.conclude();
  }

  private async conclude(): Promise<void> {
    if (this.isOver) return;
    this.isOver = true;
    for (const cancel of this.cancelWaits) cancel();
    this.roster.abandon();
    this.onOver();
    const { errors } = this;
    await this.crew.disband?.(errors[0]);
    if (errors.length > 0) this.outcome.reject(errors[0]);
    else this.outcome.resolve();
  }
}
