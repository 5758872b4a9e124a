import type { Clock } from '../base/clock.js';

/** When a bolt ticks: at multiples of `tickMs` on the wall clock. The next is set once a tick is over, so none pile up. */
export class Ticker {
  /** By the clock's `now`. Infinity while it is not set. */
  dueAt = Infinity;
  /** The multiple that it is set for. */
  nextMs = 0;

  constructor(
    private readonly tickMs: number,
    private readonly clock: Clock,
  ) {}

  set(): void {
    const wallMs = this.clock.wallMs();
    this.nextMs = this.multipleAt(wallMs) + this.tickMs;
    this.dueAt = this.clock.now() + this.nextMs - wallMs;
  }

  /** Once `dueAt` has passed: the multiple to tick for, or null if the wall clock is not there yet. */
  take(): number | null {
    const dueMs = this.multipleAt(this.clock.wallMs());
    if (dueMs < this.nextMs) {
      this.set();
      return null;
    }
    this.dueAt = Infinity;
    return dueMs;
  }

  private multipleAt(wallMs: number): number {
    return Math.floor(wallMs / this.tickMs) * this.tickMs;
  }
}
