import { join } from 'node:path';
import { type Case, OURS, type Subject } from '../harness/case.js';
import { Corpus } from '../harness/corpus.js';
import { launch, trial } from '../harness/launch.js';
import { COMPILED, ROOT } from '../harness/paths.js';
import { describeTiming, LATENCY_TIMING } from '../subjects/shared/steady-rate.js';
import { settings } from './transport-settings.js';
import { throughput } from './transport-throughput.js';
import { delay, SAMPLES, TWO_WORKERS } from './transport-workload.js';

const FROM_HOST = 'waterspout from the host';
const over = ['node:net'];
const RALLY = { ...SAMPLES, ...LATENCY_TIMING };

const roundTrip: Case = {
  name: 'round trip of a lone tuple',
  prepare: () => `Workers encrypt, and node:net does not. ${describeTiming(RALLY)}`,
  subjects: {
    [OURS]: trial('sockets/rally-executors', RALLY),
    [FROM_HOST]: trial('sockets/rally-host', RALLY),
    'node:net': trial('sockets/rally-net', RALLY),
  },
  figures: {
    median: {
      unit: 'µs',
      comparisons: [
        { over, atMost: 0.5 },
        { subject: FROM_HOST, over, atMost: 1 },
      ],
    },
    p99: { unit: 'µs', comparisons: [{ over, atMost: 1 }] },
  },
};

function delayAt(name: string, load: ({ perSecond: number } | { shareOfPeak: number }) & { measureMs?: number }): Case {
  return {
    name: `delay at ${name}`,
    prepare: () => 'One way, on default settings, from the time at which each tuple was due.',
    runs: 1,
    subjects: {
      [OURS]: delay({ ...SAMPLES, ...load, options: TWO_WORKERS }),
      'waterspout on two threads': delay({ ...SAMPLES, ...load, options: { threads: 2 } }),
    },
    figures: {
      median: { unit: 'µs' },
      p99: { unit: 'µs' },
      ...('shareOfPeak' in load && { rate: { unit: 'tuples/s' } }),
    },
  };
}

const corpus = new Corpus({ vocabulary: 100_000, ornate: true });

function countWith(workers: number, threads: number): Subject {
  const flags = [`--workers=${workers}`, `--threads=${threads}`];
  const command = [join(ROOT, 'dist/cli.js'), 'run', ...flags, join(COMPILED, 'examples/word-count.js'), corpus.path];
  return async () => {
    const { stdout, elapsedSeconds } = await launch(command);
    corpus.assertCounted(stdout);
    return { rate: corpus.words / elapsedSeconds };
  };
}

const wordCount: Case = {
  name: 'word count in two one-thread workers',
  prepare: () => corpus.prepare(),
  subjects: {
    [OURS]: countWith(2, 1),
    'one two-thread worker': countWith(1, 2),
    'two threads of the host': countWith(0, 2),
  },
  figures: {
    rate: {
      unit: 'words/s',
      comparisons: [{ over: ['one two-thread worker', 'two threads of the host'], atLeast: 0.7 }],
    },
  },
};

const recovery: Case = {
  name: 'recovery after kill -9',
  prepare: () => 'From the kill of a worker under full load to the first tuple that its replacement executes.',
  subjects: { [OURS]: trial('sockets/recovery', SAMPLES) },
  figures: { outage: { unit: 'ms', comparisons: [{ atMost: 2000 }] } },
};

export const transport: Case[] = [
  ...throughput,
  roundTrip,
  delayAt('1 tuple a second', { perSecond: 1, measureMs: 3000 }),
  delayAt('1,000 tuples a second', { perSecond: 1000 }),
  delayAt('80% of the peak rate', { shareOfPeak: 0.8 }),
  wordCount,
  recovery,
  ...settings,
];
