// When tasks were at work, by the system's clock, so that the pauses of a whole run can be found afterwards.

import { nowMs } from '../storm/schedule.js';

export type Spell = [fromMs: number, toMs: number];

const CALLS_PER_READING = 64;
/** A shorter rest does not end a spell. */
const REST_MS = 1;

export class Activity {
  readonly spells: Spell[] = [];
  private calls = 0;

  note(): void {
    if (this.calls++ % CALLS_PER_READING !== 0) return;
    const atMs = nowMs();
    const last = this.spells.at(-1);
    if (last !== undefined && atMs - last[1] < REST_MS) last[1] = atMs;
    else this.spells.push([atMs, atMs]);
  }
}

/** For each period, the longest time that overlaps it and in which none of the tasks was at work. */
export function longestPauses(spells: readonly Spell[], periods: readonly Spell[]): number[] {
  const pauses: Spell[] = [];
  let busyUntilMs = Infinity;
  for (const [fromMs, toMs] of spells.toSorted(([one], [other]) => one - other)) {
    if (fromMs > busyUntilMs) pauses.push([busyUntilMs, fromMs]);
    busyUntilMs = busyUntilMs === Infinity ? toMs : Math.max(busyUntilMs, toMs);
  }
  return periods.map(([startMs, endMs]) =>
    pauses.reduce(
      (most, [fromMs, toMs]) => (fromMs < endMs && toMs > startMs ? Math.max(most, toMs - fromMs) : most),
      0,
    ),
  );
}
