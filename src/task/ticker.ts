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
    const nextMs = this.multipleAt(wallMs, 1);
    // With a fractional `tickMs`, rounding can make that this very moment.
    this.nextMs = nextMs > wallMs ? nextMs : this.multipleAt(wallMs, 2);
    this.dueAt = this.clock.now() + (this.nextMs - wallMs);
  }

  /** Once `dueAt` has passed: the multiple to tick for, or null if the wall clock is not there yet. */
  take(): number | null {
    const wallMs = this.clock.wallMs();
    if (wallMs < this.nextMs) {
      this.set();
      return null;
    }
    this.dueAt = Infinity;
    return Math.max(this.nextMs, this.multipleAt(wallMs));
  }

  private multipleAt(wallMs: number, ahead = 0): number {
    return (Math.floor(wallMs / this.tickMs) + ahead) * this.tickMs;
  }
}
