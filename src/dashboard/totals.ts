import { sumOf } from '../diagnosis/figures.js';
import type { Activity, Percentiles } from '../diagnosis/index.js';

export interface Totals {
  readonly emitted: number;
  readonly acked: number;
  readonly failed: number;
  readonly pending: number;
  /** Of the spout with the longest p99. */
  readonly latencyMs: Percentiles;
}

/** Of all the spouts. */
export function totalsOf({ components }: Activity): Totals {
  const spouts = components.filter(({ kind }) => kind === 'spout');
  const latencies = spouts.flatMap(({ latencyMs }) => latencyMs ?? []).sort((one, other) => other.p99 - one.p99);
  return {
    emitted: sumOf(spouts, ({ rates }) => rates.emitted),
    acked: sumOf(spouts, ({ rates }) => rates.acked),
    failed: sumOf(spouts, ({ rates }) => rates.failed),
    pending: sumOf(spouts, ({ tasks }) => sumOf(tasks, ({ open }) => open)),
    latencyMs: latencies[0] ?? null,
  };
}
