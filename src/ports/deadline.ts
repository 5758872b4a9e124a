import type { Clock } from '../base/clock.js';

interface Timed {
  timeOut(): void;
}

/** Calls that are due in the same millisecond. They share a timer, which costs more than all the rest of a call. */
export class Deadline {
  private readonly calls: (Timed | null)[] = [];
  private waiting = 0;
  private readonly cancelTimer: () => void;

  constructor(
    clock: Clock,
    readonly timeoutMs: number,
    /** In milliseconds since 1970. */
    readonly atMs: number,
  ) {
    this.cancelTimer = clock.after(timeoutMs, () => {
      for (const call of this.calls) call?.timeOut();
    });
  }

  /** Once its last call has left, it has no timer. */
  admits(timeoutMs: number, atMs: number): boolean {
    return this.waiting > 0 && timeoutMs === this.timeoutMs && atMs === this.atMs;
  }

  /** Returns its place, for `leave`. */
  join(call: Timed): number {
    this.waiting++;
    return this.calls.push(call) - 1;
  }

  leave(place: number): void {
    this.calls[place] = null;
    if (--this.waiting === 0) this.cancelTimer();
  }
}
