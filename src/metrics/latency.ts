// Complete latency: from a tracked emit to its ack, as counts in buckets whose bounds rise by 9% each.

const BUCKETS_PER_DOUBLING = 8;
/** The first bucket ends here, and the last begins after about an hour. */
const FIRST_BOUND_MS = 2 ** -10;
export const LATENCY_BUCKETS = 32 * BUCKETS_PER_DOUBLING;

/** How many trees have completed in each bucket since the start. It is estimated from a sample of them. */
export type Latencies = readonly number[];

export function latencyBucketOf(latencyMs: number): number {
  const bucket = Math.ceil(Math.log2(latencyMs / FIRST_BOUND_MS) * BUCKETS_PER_DOUBLING);
  return bucket > 0 ? Math.min(bucket, LATENCY_BUCKETS - 1) : 0;
}

/** The longest latency that falls in this bucket. */
export function latencyBoundMs(bucket: number): number {
  return FIRST_BOUND_MS * 2 ** (bucket / BUCKETS_PER_DOUBLING);
}

/** What a later reading has gained on an earlier one. */
export function latenciesSince(later: Latencies, earlier: Latencies): Latencies {
  return later.map((count, bucket) => count - earlier[bucket]);
}

/** The latency that `percent` of the trees kept within, up to 9% too high. NaN if there are none. */
export function percentileMs(latencies: Latencies, percent: number): number {
  let left = (latencies.reduce((sum, count) => sum + count, 0) * percent) / 100;
  for (const [bucket, count] of latencies.entries()) {
    left -= count;
    if (count > 0 && left <= 0) return latencyBoundMs(bucket);
  }
  return Number.NaN;
}
