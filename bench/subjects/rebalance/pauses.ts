// Random changes under full load, and how long each stops the flow.

import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../storm/schedule.js';
import { longestPauses, type Spell } from './activity.js';
import { randomChanges, WordCount, type WordCountParams } from './word-count.js';

export { default } from './word-count.js';

export interface PauseParams extends WordCountParams {
  readonly changes: number;
  readonly mostWorkers: number;
}

const BETWEEN_CHANGES_MS = 150;

export async function measure(params: PauseParams) {
  const run = await new WordCount(params).start({ threads: 2 });
  do await sleep(500);
  while ((await run.words()) < params.distinctWords * 1.5);
  const periods: Spell[] = [];
  for (const change of randomChanges(params.changes, params.mostWorkers)) {
    const startMs = nowMs();
    await run.app.rebalance(change);
    periods.push([startMs, nowMs()]);
    await sleep(BETWEEN_CHANGES_MS);
  }
  await run.stop();
  const [atCount, atSpout] = ['count', 'text'].map((id) => longestPauses(run.spellsOf(id), periods));
  const calls = periods.map(([startMs, endMs]) => endMs - startMs);
  return {
    'longest pause': Math.max(...atCount),
    'median pause': median(atCount),
    'longest pause of the spouts': Math.max(...atSpout),
    'median pause of the spouts': median(atSpout),
    'median call': median(calls),
  };
}

function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1];
}
