/** A spout that comes empty after so few tuples is being asked nearly as often as it has one. */
const SHORT_RUN_TUPLES = 16;
const FEWEST_SHORT_RUNS = 64;
const MOST_SHORT_RUNS = 2 ** 24;
/** A rest has cost nothing if this share of the rate before it has been made up by the end of the next run. */
const KEPT_SHARE = 0.75;
const RESTS_PER_TRIAL = 32;

/**
 * A spout that keeps up with a steady source has another tuple whenever it is asked, so its thread would never sleep.
 * Resting between runs makes batches of them. That would slow a spout that comes empty for another reason: because it
 * skips some of its input, or waits for acks. So a rest is tried, and judged by whether a backlog makes up for it.
 */
export class Rests {
  private shortRuns = 0;
  /** It rises with each trial that fails, so that those soon cost nothing. */
  private shortRunsPerTrial = FEWEST_SHORT_RUNS;
  /** Of the short runs, and then of the trial's rest. */
  private startedAt = 0;
  private tuples = 0;
  /** Per millisecond. NaN unless a rest is on trial. */
  private rateBefore = Number.NaN;
  private restsLeft = 0;

  constructor(private readonly clock: { now(): number }) {}

  /** The spout has come empty after so many tuples. True if it should rest. */
  afterRun(tuples: number): boolean {
    if (!Number.isNaN(this.rateBefore)) this.judge(tuples);
    if (tuples > SHORT_RUN_TUPLES) {
      this.shortRuns = 0;
      return this.restsLeft > 0 && this.restsLeft-- > 0;
    }
    this.restsLeft = 0;
    if (this.shortRuns++ === 0) [this.startedAt, this.tuples] = [this.clock.now(), 0];
    else this.tuples += tuples;
    if (this.shortRuns < this.shortRunsPerTrial) return false;
    const now = this.clock.now();
    this.rateBefore = this.tuples / (now - this.startedAt);
    this.startedAt = now;
    return true;
  }

  private judge(tuples: number): void {
    const rate = tuples / (this.clock.now() - this.startedAt);
    const isMadeUp = tuples > SHORT_RUN_TUPLES && rate >= this.rateBefore * KEPT_SHARE;
    this.restsLeft = isMadeUp ? RESTS_PER_TRIAL : 0;
    this.shortRunsPerTrial = isMadeUp ? FEWEST_SHORT_RUNS : Math.min(MOST_SHORT_RUNS, this.shortRunsPerTrial * 4);
    this.shortRuns = 0;
    this.rateBefore = Number.NaN;
  }
}
