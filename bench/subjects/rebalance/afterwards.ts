// The rate on two threads with four counting tasks: from a fresh start, or after changes that end there.

import { setTimeout as sleep } from 'node:timers/promises';
import { steadyRate, type Timing } from '../shared/steady-rate.js';
import { randomChanges, WordCount, type WordCountParams } from './word-count.js';

export { default } from './word-count.js';

export interface AfterwardsParams extends WordCountParams, Timing {
  readonly changes: number;
}

const SETTINGS = { threads: 2, workers: 0, parallelism: { split: 2, count: 4 } };

export async function measure(params: AfterwardsParams) {
  const run = await new WordCount(params).start(params.changes === 0 ? SETTINGS : { threads: 1 });
  for (const change of params.changes === 0 ? [] : [...randomChanges(params.changes - 1, 0), SETTINGS]) {
    await sleep(100);
    await run.app.rebalance(change);
  }
  const rate = await steadyRate(params, () => run.words());
  await run.stop();
  return { rate };
}
