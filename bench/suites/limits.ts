import type { Case, Figure } from '../harness/case.js';
import { trial } from '../harness/launch.js';
import type { JobName } from '../subjects/limits/job.js';
import type { JobParams } from '../subjects/limits/sized.js';

/** Large for a user. Where there is a limit, ten times as much is just within it. */
const USUAL_SIZES: Readonly<Record<JobName, number>> = {
  'bolts in a chain': 100,
  'subscribers to a stream': 100,
  'spouts into one bolt': 100,
  'streams of a spout': 100,
  'tasks of a spout and of its bolt': 400,
  threads: 4,
  counters: 1000,
  fields: 100,
  'levels in a value': 25,
  'records in a value': 20_000,
  'keys of an object in a value': 10_000,
  'pending trees': 100_000,
  'anchors of a tuple': 20_000,
  'joins, each of the one before': 5000,
  'calls in flight': 6000,
  'bytes in a line': 1_600_000,
  'bytes in a line of JSON': 1_600_000,
  files: 300,
  "numbers in a child's JSON": 50_000,
  "numbers in a child's MessagePack": 200_000,
  'bolts in a Flux file': 300,
};

const [USUAL, LARGE] = ['the usual size', 'ten times that'];
/** Ten, and room for the noise of a single run. Quadratic growth would give a hundred. */
const MOST_GROWTH = 15;
const growing = (unit: string): Figure => ({
  unit,
  comparisons: [{ subject: LARGE, over: [USUAL], atMost: MOST_GROWTH }],
});

export const limits: Case[] = Object.entries(USUAL_SIZES).map(([name, size]) => ({
  name,
  runs: 1,
  prepare: () => `${size} and ${10 * size}. Each job is timed whole and cold, and memory is what it adds at its peak.`,
  subjects: {
    [USUAL]: trial<JobParams>('limits/job', { name, size }),
    [LARGE]: trial<JobParams>('limits/job', { name, size: 10 * size }),
  },
  figures: { time: growing('ms'), memory: growing('MiB') },
}));
