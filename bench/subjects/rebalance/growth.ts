// What the host's process holds after some changes, and after many more, each time back at the same settings.

import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomChanges, WordCount, type WordCountParams } from './word-count.js';

export { default } from './word-count.js';

export interface GrowthParams extends WordCountParams {
  readonly firstChanges: number;
  readonly changes: number;
}

/** The least of several readings, since a heap's size goes up and down with its collections. */
const READINGS = 20;

export async function measure(params: GrowthParams) {
  const run = await new WordCount(params).start({ threads: 2 });
  const holdingsAfter = async (changes: number) => {
    for (const change of randomChanges(changes, 2)) await run.app.rebalance(change);
    await run.app.rebalance({ threads: 2, workers: 0, parallelism: { split: 2, count: 2 } });
    let memory = Infinity;
    for (let reading = 0; reading < READINGS; reading++, await sleep(50))
      memory = Math.min(memory, process.memoryUsage.rss());
    const [threads, descriptors] = ['task', 'fd'].map((kind) => readdirSync(`/proc/self/${kind}`).length);
    return { memory: memory / 1e6, threads, descriptors };
  };
  const before = await holdingsAfter(params.firstChanges);
  const after = await holdingsAfter(params.changes);
  await run.stop();
  return {
    'memory before': before.memory,
    'memory after': after.memory,
    'more threads': after.threads - before.threads,
    'more descriptors': after.descriptors - before.descriptors,
  };
}
