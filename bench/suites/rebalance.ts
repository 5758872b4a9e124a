import { type Case, type Figure, OURS } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import { rebalanceStorm } from '../rebalance/storm.js';
import type { AfterwardsParams } from '../subjects/rebalance/afterwards.js';
import type { GrowthParams } from '../subjects/rebalance/growth.js';
import type { PauseParams } from '../subjects/rebalance/pauses.js';
import { describeTiming } from '../subjects/shared/steady-rate.js';

const SMALL = { distinctWords: 10_000, keepsState: true };
const TIMING = { warmUpMs: 1000, measureMs: 1500 };
const MS: Figure = { unit: 'ms' };

function pauses(name: string, params: PauseParams, limitMs?: number): Case {
  return {
    name,
    runs: 1,
    prepare: () =>
      `${params.changes} random changes of an acked word count at full load, whose counts are then checked. ` +
      'A pause is the longest time in which no counting task ran.',
    subjects: { [OURS]: trial<PauseParams>('rebalance/pauses', params) },
    figures: {
      'longest pause': { ...MS, comparisons: limitMs === undefined ? [] : [{ atMost: limitMs }] },
      'median pause': MS,
      'longest pause of the spouts': MS,
      'median pause of the spouts': MS,
      'median call': MS,
    },
  };
}

const againstStorm: Case = {
  name: 'Storm, from two counting executors to four with no wait',
  runs: 1,
  subjects: {
    async storm() {
      const { pauseMs, lostCounts } = await rebalanceStorm();
      return { pause: pauseMs, 'counts lost': lostCounts };
    },
  },
  figures: { pause: MS, 'counts lost': { unit: 'words' } },
};

const after = (changes: number) => trial<AfterwardsParams>('rebalance/afterwards', { ...SMALL, ...TIMING, changes });

const afterwards: Case = {
  name: 'the rate after ten changes',
  runs: 7,
  prepare: () => describeTiming(TIMING),
  subjects: { [OURS]: after(10), 'a fresh start': after(0) },
  figures: { rate: { unit: 'words/s', comparisons: [{ over: ['a fresh start'], atLeast: 0.95 }] } },
};

const growth: Case = {
  name: 'what 200 more changes leave behind',
  runs: 1,
  prepare: () => "Of the host's process, after 40 changes and after 200 more.",
  subjects: { [OURS]: trial<GrowthParams>('rebalance/growth', { ...SMALL, firstChanges: 40, changes: 200 }) },
  figures: {
    'memory after': { unit: 'MB' },
    'memory before': { unit: 'MB' },
    'more threads': { unit: 'threads', comparisons: [{ atMost: 0 }] },
    'more descriptors': { unit: 'descriptors', comparisons: [{ atMost: 0 }] },
  },
};

export const rebalance: Case[] = [
  pauses('no state, tasks and threads', { ...SMALL, keepsState: false, changes: 50, mostWorkers: 0 }, 50),
  pauses('no state, workers too', { ...SMALL, keepsState: false, changes: 50, mostWorkers: 2 }, 50),
  pauses('10,000 keys', { ...SMALL, changes: 50, mostWorkers: 2 }),
  pauses('a million keys', { distinctWords: 1_000_000, keepsState: true, changes: 12, mostWorkers: 2 }, 1000),
  againstStorm,
  afterwards,
  growth,
];
