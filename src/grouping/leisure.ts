/** Watches how much of its time a thread has nothing to do. */
export class Leisure {
  private share = 0;
  private lookedAt = Number.NaN;
  private idleMs = 0;

  constructor(private readonly thread: { idleMs(now: number): number }) {}

  /** In the latest period that has lasted at least `periodMs`, or 0 before the first. */
  shareOver(periodMs: number, now: number): number {
    if (now - this.lookedAt < periodMs) return this.share;
    const idleMs = this.thread.idleMs(now);
    this.share = (idleMs - this.idleMs) / (now - this.lookedAt) || 0;
    this.lookedAt = now;
    this.idleMs = idleMs;
    return this.share;
  }
}
