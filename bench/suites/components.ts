import { type Case, OURS, THREADS } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import type { AsyncBoltParams } from '../subjects/components/async-bolt.js';
import type { ShapeParams } from '../subjects/components/shapes.js';
import type { SkewParams } from '../subjects/components/skew.js';
import { describeTiming, type Timing } from '../subjects/shared/steady-rate.js';

const BRIEF: Timing = { warmUpMs: 500, measureMs: 1000 };

interface Sweep extends Timing, Pick<ShapeParams, 'shape' | 'messageTimeoutMs'> {
  readonly settings: readonly number[];
  /** One is enough where a clock sets the pace. */
  readonly runs: number;
}

function sweep(name: string, { settings, runs, ...shape }: Sweep): Case {
  const at = (maxSpoutPending: number | 'auto') =>
    trial<ShapeParams>('components/shapes', { ...shape, maxSpoutPending, threads: THREADS, acked: true });
  const fixed = Object.fromEntries(
    settings.map((setting) => [`fixed at ${setting.toLocaleString('en')}`, at(setting)]),
  );
  return {
    name: `maxSpoutPending 'auto', ${name}`,
    prepare: () => `${describeTiming(shape)} Timeouts count from the start.`,
    runs,
    subjects: { [OURS]: at('auto'), ...fixed },
    figures: {
      acked: { unit: 'tuples/s', comparisons: [{ over: Object.keys(fixed), atLeast: 0.9 }] },
      timeouts: { unit: 'tuples', comparisons: [{ atMost: 0 }] },
    },
  };
}

const atOnce = (module: string, threads: number) =>
  trial<AsyncBoltParams>(`components/${module}`, { ...BRIEF, threads, acked: true, concurrency: 256 });

const asyncBolt: Case = {
  name: 'an async bolt that resolves at once, concurrency 256',
  prepare: () => `One task, acked. The peer uses one thread. ${describeTiming(BRIEF)}`,
  subjects: {
    [OURS]: atOnce('async-bolt', THREADS),
    'waterspout on one thread': atOnce('async-bolt', 1),
    'Readable.prototype.map': atOnce('readable-map', 1),
  },
  figures: {
    rate: {
      unit: 'tuples/s',
      comparisons: [
        { over: ['Readable.prototype.map'], atLeast: 2 },
        { subject: 'waterspout on one thread', over: ['Readable.prototype.map'] },
      ],
    },
  },
};

const grouped = (grouping: SkewParams['grouping']) =>
  trial<SkewParams>('components/skew', { grouping, threads: THREADS });

const skew: Case = {
  name: 'partialKeyGrouping, a fifth of tuples on one key, eight tasks',
  runs: 1,
  subjects: { [OURS]: grouped('partialKeyGrouping'), fieldsGrouping: grouped('fieldsGrouping') },
  figures: { 'busiest task': { unit: 'times the mean', comparisons: [{ atMost: 1.1 }] } },
};

export const components: Case[] = [
  sweep('a fast chain', { shape: 'chain', ...BRIEF, settings: [256, 2048, 16_384, 131_072], runs: 3 }),
  sweep('a 10 ms bolt with a 2 s timeout', {
    shape: 'blocking',
    messageTimeoutMs: 2000,
    // Past the time at which a setting that is too high would begin to time out.
    warmUpMs: 3000,
    measureMs: 1500,
    settings: [1, 16, 128, 1024],
    runs: 1,
  }),
  sweep('a 20 ms async bolt at concurrency 1,000', {
    shape: 'waiting',
    ...BRIEF,
    settings: [500, 2000, 8000, 32_000],
    runs: 1,
  }),
  sweep('a bolt that holds tuples for a 1 s tick', {
    shape: 'holding',
    warmUpMs: 2000,
    measureMs: 3000,
    settings: [100_000, 1_000_000, 4_000_000],
    runs: 1,
  }),
  asyncBolt,
  skew,
];
