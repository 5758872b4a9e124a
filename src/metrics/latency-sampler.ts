import { latencyBucketOf } from './latency.js';

/** Under load, about one tree is timed in this long. */
const SPACING_MS = 0.1;
const MOST_WEIGHT = 1024;
/** With no tree timed for this long, the flood that set the gap is over. */
const LONGEST_GAP_MS = 10;

/**
 * Times some of a spout task's trees, since two readings of the clock cost more than all else about one. It picks
 * them by count, at random gaps, and each stands for those that were passed over. A trickle is timed in full.
 */
export class LatencySampler {
  /** The task counts it down with each tree, and calls `begin` at 0. */
  untilNext = 1;
  private weight = 1;
  private meanWeight = 1;
  private begunAt = 0;
  /** By slot. */
  private readonly timed = new Map<number, { readonly begunAt: number; readonly weight: number }>();

  constructor(
    public buckets: Float64Array,
    private readonly random: () => number,
  ) {}

  begin(slot: number, now: number): void {
    const fitting = (this.weight * SPACING_MS) / (now - this.begunAt) || MOST_WEIGHT;
    this.timed.set(slot, { begunAt: now, weight: this.weight });
    this.begunAt = now;
    this.meanWeight = Math.max(1, Math.min(MOST_WEIGHT, this.meanWeight * 2, fitting));
    // A fixed gap could keep in step with a pattern in the input.
    this.untilNext = this.weight = Math.round(this.meanWeight * (0.5 + this.random()));
  }

  /** After a flood, the rest of its gap could take a trickle minutes to count down. */
  review(now: number): void {
    if (now - this.begunAt < LONGEST_GAP_MS) return;
    this.weight -= this.untilNext - 1;
    this.untilNext = this.meanWeight = 1;
  }

  /** `now` is null for a tree that did not complete. */
  end(slot: number, now: number | null): void {
    const tree = this.timed.get(slot);
    this.timed.delete(slot);
    if (tree && now !== null) this.buckets[latencyBucketOf(now - tree.begunAt)] += tree.weight;
  }
}
