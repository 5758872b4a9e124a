import { burn } from '../subjects/shared/samples.js';

const PROBE_ROUNDS = 2_000_000;
const PROBES = 20;

let roundsPerMicrosecond: number | undefined;

/** The rounds of `burn` that take about this long here. It is measured once, so every subject gets the same work. */
export function roundsFor(microseconds: number): number {
  roundsPerMicrosecond ??= Math.max(...Array.from({ length: PROBES }, probe));
  return Math.round(microseconds * roundsPerMicrosecond);
}

let carried = 0;

function probe(): number {
  const startMs = performance.now();
  // Kept, so that the compiler cannot drop the work.
  carried = burn(carried, PROBE_ROUNDS);
  return PROBE_ROUNDS / ((performance.now() - startMs) * 1000);
}
