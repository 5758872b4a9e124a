// What one run of one setting measured, from the metrics that were noted along the way.

import type { Metrics } from '../../metrics/collector.js';
import { latenciesSince, percentileMs } from '../../metrics/latency.js';

export interface Timing {
  readonly warmUpMs: number;
  readonly measureMs: number;
}

export interface Snapshot {
  /** Since the start. */
  readonly atMs: number;
  readonly metrics: Pick<Metrics, 'components' | 'latencies'>;
}

export interface Reading {
  /** Of the spouts: trees acked, or tuples emitted by a spout that tracks none. */
  readonly tuplesPerSecond: number;
  readonly failedPerSecond: number;
  /** From emit to ack. Null if no tree was timed. */
  readonly p50Ms: number | null;
  readonly p99Ms: number | null;
  readonly p999Ms: number | null;
  readonly measuredMs: number;
  /** The input ended before the time was up. */
  readonly ended: boolean;
}

/**
 * `warming` are from the warm-up, in order. A run that has ended is warmed up by its first part instead: the same
 * share, of its time and of its tuples, as the warm-up would have been. `pending` names the spouts that still have trees
 * open. Null if no spout has emitted.
 */
export function readingOf(
  warming: readonly Snapshot[],
  last: Snapshot,
  ended: boolean,
  timing: Timing,
  pending: readonly string[] = [],
): Reading | null {
  const spouts = Object.keys(last.metrics.latencies);
  const total = (snapshot: Snapshot | undefined, counterOf: (spout: string) => 'emitted' | 'acked' | 'failed') =>
    snapshot ? spouts.reduce((sum, spout) => sum + snapshot.metrics.components[spout][counterOf(spout)], 0) : 0;
  if (total(last, () => 'emitted') === 0) return null;

  const isTracked = (spout: string) =>
    pending.includes(spout) || last.metrics.components[spout].acked + last.metrics.components[spout].failed > 0;
  const tuplesAt = (snapshot?: Snapshot) => total(snapshot, (spout) => (isTracked(spout) ? 'acked' : 'emitted'));
  const share = timing.warmUpMs / (timing.warmUpMs + timing.measureMs);
  const isEarly = (snapshot: Snapshot) =>
    snapshot.atMs <= last.atMs * share && tuplesAt(snapshot) <= tuplesAt(last) * share;
  const first = ended ? warming.findLast(isEarly) : warming.at(-1);

  const measuredMs = last.atMs - (first?.atMs ?? 0);
  const latencies = first ? latenciesSince(allLatencies(last), allLatencies(first)) : allLatencies(last);
  const [p50Ms, p99Ms, p999Ms] = [50, 99, 99.9].map((percent) => percentileMs(latencies, percent) || null);
  return {
    tuplesPerSecond: ((tuplesAt(last) - tuplesAt(first)) * 1000) / measuredMs,
    failedPerSecond: ((total(last, () => 'failed') - total(first, () => 'failed')) * 1000) / measuredMs,
    p50Ms,
    p99Ms,
    p999Ms,
    measuredMs,
    ended,
  };
}

function allLatencies({ metrics }: Snapshot) {
  return Object.values(metrics.latencies).reduce((sums, one) => sums.map((sum, bucket) => sum + one[bucket]));
}
