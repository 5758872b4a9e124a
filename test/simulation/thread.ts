import type { Clock } from '../../src/base/clock.js';
import type { VirtualClock } from '../../src/testing/virtual-clock.js';
import type { Dice } from './dice.js';

/** A simulated thread, as the clock of what runs on it. It does one thing at a time, and each a little late. */
export class Thread implements Clock {
  isDead = false;
  wasKilled = false;
  /** Set by each thing that it does, for whoever checks its state to clear. */
  hasRun = false;
  private busyUntilMs = 0;

  /** `jitterMs` is the most that it is late by, which is what shuffles the turns of the threads. */
  constructor(
    private readonly clock: VirtualClock,
    private readonly dice: Dice,
    private readonly jitterMs: number,
  ) {}

  /** Other threads go on while this one is busy, so its time can be ahead of theirs. */
  now(): number {
    return Math.max(this.clock.now(), this.busyUntilMs);
  }

  wallMs(): number {
    return Math.floor(this.now());
  }

  after(delayMs: number, action: () => void): () => void {
    return this.schedule(Math.max(1, Math.ceil(delayMs)), action);
  }

  soon(action: () => void): void {
    this.schedule(0, action);
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  /** It computes, blocks or is descheduled for that long. */
  occupy(durationMs: number): void {
    this.busyUntilMs = this.now() + durationMs;
  }

  /** Returns the way to post to this thread. What is posted one way runs in order, but some ways are slow. */
  createPort(): (action: () => void) => void {
    const mostDelayMs = this.dice.pick([0, 0, 0, 2, 20]);
    const posted: (() => void)[] = [];
    return (action) => {
      posted.push(action);
      this.schedule(mostDelayMs * this.dice.random(), () => posted.shift()?.());
    };
  }

  private schedule(delayMs: number, action: () => void): () => void {
    const run = () => {
      if (this.isDead) return;
      this.hasRun = true;
      if (this.busyUntilMs > this.clock.now()) cancel = this.clock.at(this.busyUntilMs, run);
      else action();
    };
    let cancel = this.clock.at(this.now() + delayMs + this.jitterMs * this.dice.random() ** 4, run);
    return () => cancel();
  }
}
