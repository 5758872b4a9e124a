const EAGER_POLLS = 3;
const LONGEST_PAUSE_MS = 128;
/** The pause is this share of the time for which the spout has had nothing. */
const PAUSE_SHARE = 1 / 16;
/** A `nextTuple` that took this long did its own waiting. */
const WAITED_MS = 0.5;

/** When to ask a spout that had nothing again: soon after its last tuple, and seldom once it has long been idle. */
export class PollBackoff {
  dueAt = 0;
  private emptyPolls = 0;
  private idleSince = 0;

  /** An `eager` spout is always asked again at once. */
  constructor(private readonly eager: boolean) {}

  /** It has had nothing only a few times in a row, as a spout that skips some of its input does. */
  get deservesAnotherTry(): boolean {
    return this.emptyPolls <= EAGER_POLLS;
  }

  reset(): void {
    this.dueAt = this.emptyPolls = 0;
  }

  /** A call that began at `startedAt` has emitted nothing. */
  cameEmpty(startedAt: number, now: number): void {
    if (this.emptyPolls++ === 0) this.idleSince = now;
    if (this.eager || this.deservesAnotherTry || now - startedAt >= WAITED_MS) {
      this.dueAt = 0;
      return;
    }
    const wantedMs = Math.min(LONGEST_PAUSE_MS, Math.max(1, (now - this.idleSince) * PAUSE_SHARE));
    // On a grid of powers of two, all the idle spouts of a thread are asked in one wake-up.
    const pauseMs = 2 ** Math.floor(Math.log2(wantedMs));
    this.dueAt = (Math.floor(now / pauseMs) + 1) * pauseMs;
  }
}
