// The findings of a sweep. `Report` is also what --json writes.

import type { Reading } from './reading.js';

type Figures = Omit<Reading, 'ended'>;

export interface Measured extends Figures {
  /** One for each of the report's `sweeps`. */
  readonly values: readonly string[];
  /** The figures above are their medians. */
  readonly runs: readonly Reading[];
}

export interface Failed {
  readonly values: readonly string[];
  readonly error: string;
}

export type Result = Measured | Failed;

export interface Report {
  readonly topology: string;
  readonly sweeps: readonly string[];
  readonly results: readonly Result[];
  readonly maxP99Ms: number | null;
  /** One of `results`. */
  readonly best: Measured | null;
}

/** Throughputs this close to the highest count as equal to it. */
export const TIE_PERCENT = 5;

export const PERCENTILES = [
  ['p50', 'p50Ms'],
  ['p99', 'p99Ms'],
  ['p99.9', 'p999Ms'],
] as const;

export const isMeasured = (result: Result): result is Measured => 'runs' in result;

export function summarize(values: readonly string[], runs: readonly Reading[]): Measured {
  const medianOf = <Key extends keyof Figures>(key: Key) => {
    const sorted = runs.flatMap((run) => run[key] ?? []).sort((one, other) => one - other);
    const last = sorted.length - 1;
    return (last < 0 ? null : (sorted[last >> 1] + sorted[(last + 1) >> 1]) / 2) as Figures[Key];
  };
  return {
    values,
    tuplesPerSecond: medianOf('tuplesPerSecond'),
    failedPerSecond: medianOf('failedPerSecond'),
    p50Ms: medianOf('p50Ms'),
    p99Ms: medianOf('p99Ms'),
    p999Ms: medianOf('p999Ms'),
    measuredMs: medianOf('measuredMs'),
    runs,
  };
}

/** Of those that keep to `maxP99Ms` and tie for the highest throughput, the one with the lowest p99. */
export function bestOf(results: readonly Result[], maxP99Ms: number | null): Measured | null {
  const p99Of = ({ p99Ms }: Measured) => p99Ms ?? Number.MAX_VALUE;
  const eligible = results
    .filter(isMeasured)
    .filter((result) => result.tuplesPerSecond > 0 && p99Of(result) <= (maxP99Ms ?? Infinity))
    .sort((one, other) => other.tuplesPerSecond - one.tuplesPerSecond);
  const tied = eligible.filter((one) => one.tuplesPerSecond >= eligible[0].tuplesPerSecond * (1 - TIE_PERCENT / 100));
  return tied.sort((one, other) => p99Of(one) - p99Of(other))[0] ?? null;
}
