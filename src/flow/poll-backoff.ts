import { Rests } from './rests.js';

const EAGER_POLLS = 3;
const LONGEST_PAUSE_MS = 128;
/** The pause is this share of the time for which the spout has had nothing. */
const PAUSE_SHARE = 1 / 16;
/** A `nextTuple` that took this long did its own waiting. */
const WAITED_MS = 0.5;
/** A timer makes it a whole millisecond, unless something else wakes the thread first. */
const REST_MS = 0.75;

/** When to ask a spout that had nothing again: soon after its last tuple, and seldom once it has long been idle. */
export class PollBackoff {
  dueAt = 0;
  private emptyPolls = 0;
  private idleSince = 0;
  private emittedWhenEmpty = 0;
  private readonly rests: Rests;
  /** Not even an ack ends a rest. */
  private restEnd = 0;

  /** An `eager` spout is always asked again at once. */
  constructor(
    private readonly eager: boolean,
    private readonly clock: { now(): number },
  ) {
    this.rests = new Rests(clock);
  }

  /** It has had nothing only a few times in a row, as a spout that skips some of its input does. */
  get deservesAnotherTry(): boolean {
    return this.emptyPolls <= EAGER_POLLS && this.restEnd === 0;
  }

  reset(): void {
    this.dueAt = this.restEnd;
    this.emptyPolls = 0;
  }

  /** A call that began at `startedAt` has emitted nothing. `emitted` counts all that the spout ever has. */
  cameEmpty(startedAt: number, now: number, emitted: number): void {
    const isAskedAtOnce = this.eager || now - startedAt >= WAITED_MS;
    const run = emitted - this.emittedWhenEmpty;
    this.emittedWhenEmpty = emitted;
    this.restEnd = !isAskedAtOnce && run > 0 && this.rests.afterRun(run) ? this.clock.now() + REST_MS : 0;
    if (this.emptyPolls++ === 0) this.idleSince = now;
    if (isAskedAtOnce || this.emptyPolls <= EAGER_POLLS) {
      this.dueAt = this.restEnd;
      return;
    }
    const wantedMs = Math.min(LONGEST_PAUSE_MS, Math.max(1, (now - this.idleSince) * PAUSE_SHARE));
    // On a grid of powers of two, all the idle spouts of a thread are asked in one wake-up.
    const pauseMs = 2 ** Math.floor(Math.log2(wantedMs));
    this.dueAt = (Math.floor(now / pauseMs) + 1) * pauseMs;
  }
}
