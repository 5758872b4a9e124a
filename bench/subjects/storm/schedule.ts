// When each tuple is due. A latency counts from then, so a spout that is held back hides nothing.

/** The system's monotonic clock, which is also Java's `nanoTime`. */
export function nowMs(): number {
  const time = process.hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}

/** As they are sent, with spaces between. One in `stride` of the ids in the timed range is timed. */
export type Terms = [
  firstId: number,
  startMs: number,
  perMs: number,
  firstTimedId: number,
  endTimedId: number,
  stride: number,
];

/** From now on, with nothing timed. */
export const paced = (firstId: number, perMs: number): Terms => [firstId, nowMs(), perMs, 0, 0, 1];

export const FLAT_OUT = paced(0, Infinity);
export const HALTED = paced(0, 0);

export class Schedule {
  private readonly firstId: number;
  private readonly startMs: number;
  private readonly perMs: number;
  private readonly firstTimedId: number;
  private readonly endTimedId: number;
  private readonly stride: number;
  private dueBelow = 0;

  constructor(terms: Terms) {
    [this.firstId, this.startMs, this.perMs, this.firstTimedId, this.endTimedId, this.stride] = terms;
  }

  /** Reads the clock only when it has caught up with the last reading. */
  isDue(id: number): boolean {
    if (id >= this.dueBelow) this.dueBelow = this.firstId + (nowMs() - this.startMs) * this.perMs;
    return id < this.dueBelow;
  }

  isTimed(id: number): boolean {
    return id < this.endTimedId && id >= this.firstTimedId && id % this.stride === 0;
  }

  msSinceDue(id: number): number {
    return nowMs() - this.startMs - (id - this.firstId) / this.perMs;
  }
}
