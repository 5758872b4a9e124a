/** Longer than a round trip to a thread that sleeps. A child that takes more between its emits gains little. */
const BRISK_MS = 0.2;

/**
 * Keeps the event loop turning while a child makes one emit after another, and waits for the task ids of each.
 * Waking a thread that has gone to sleep costs more than all the rest of such a round trip.
 */
export class Vigil {
  private answeredAtMs = -Infinity;
  private isAwake = false;

  answered(): void {
    const wasBrisk = this.isBrisk;
    this.answeredAtMs = performance.now();
    if (wasBrisk && !this.isAwake) this.turn();
  }

  private get isBrisk(): boolean {
    return performance.now() - this.answeredAtMs < BRISK_MS;
  }

  private readonly turn = (): void => {
    this.isAwake = this.isBrisk;
    if (this.isAwake) setImmediate(this.turn);
  };
}
