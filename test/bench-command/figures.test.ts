import { expect, test } from 'vitest';
import { readingOf } from '../../src/cli/bench/reading.js';
import { bestOf, summarize } from '../../src/cli/bench/results.js';
import { settingsOf, sweepParser } from '../../src/cli/bench/sweep.js';
import { formatTable } from '../../src/cli/bench/table.js';
import { optionsOf, runFlags } from '../../src/cli/flags.js';
import { LATENCY_BUCKETS, latencyBucketOf } from '../../src/metrics/latency.js';

const TIMING = { warmUpMs: 1000, measureMs: 3000 };

/** `spouts` gives each one's counters, and `trees`: how many it has completed, by latency. */
function snapshot(atMs, spouts) {
  const metrics = { components: { bolt: { emitted: 1e9, acked: 1e9, failed: 1e9 } }, latencies: {} };
  for (const [id, { trees = {}, ...counters }] of Object.entries(spouts)) {
    metrics.components[id] = { emitted: 1e6, acked: 0, failed: 0, ...counters };
    metrics.latencies[id] = Array(LATENCY_BUCKETS).fill(0);
    for (const [ms, count] of Object.entries(trees)) metrics.latencies[id][latencyBucketOf(Number(ms))] = count;
  }
  return { atMs, metrics };
}

test('the warm-up is left out of the rates and the percentiles, which take in every spout', () => {
  const warm = snapshot(1000, { a: { acked: 500, failed: 9, trees: { 512: 500 } }, b: {}, untracked: { emitted: 7 } });
  const last = snapshot(3000, {
    a: { acked: 1480, failed: 29, trees: { 1: 980, 512: 500 } },
    b: { acked: 20, trees: { 8: 18, 64: 2 } },
    untracked: { emitted: 207 },
  });
  expect(readingOf([warm], last, false, TIMING)).toEqual({
    ...{ tuplesPerSecond: 600, failedPerSecond: 10, p50Ms: 1, p99Ms: 8, p999Ms: 64 },
    ...{ measuredMs: 2000, ended: false },
  });
});

test.each([
  ['its time', [10, 20, 30], { measuredMs: 600, tuplesPerSecond: 980 / 0.6 }],
  ['its tuples', [200, 600, 1000], { measuredMs: 700, tuplesPerSecond: 800 / 0.7 }],
  ['nothing, if all came at once', [1000, 1000, 1000], { measuredMs: 800, tuplesPerSecond: 1250 }],
])('a run that ends is warmed up by a share of %s', (_, counts, { measuredMs, tuplesPerSecond }) => {
  const warming = counts.map((acked, index) => snapshot(100 * (index + 1), { a: { acked } }));
  const reading = readingOf(warming, snapshot(800, { a: { acked: 1000 } }), true, TIMING);
  expect(reading).toMatchObject({ measuredMs, tuplesPerSecond: expect.closeTo(tuplesPerSecond) });
});

const run = (tuplesPerSecond, p99Ms, more = {}) => ({
  ...{ tuplesPerSecond, failedPerSecond: 0, p50Ms: 1, p99Ms, p999Ms: 99, measuredMs: 2000, ended: false },
  ...more,
});

test('the best has the lowest p99 among those that tie for throughput, within the limit', () => {
  const runs = [run(100, 9), run(96, 5), run(94, 3), run(10, 1), run(0, 0.1)];
  const results = [{ values: ['x'], error: 'broken' }, ...runs.map((one, index) => summarize([index], [one]))];
  expect([null, 4, 2, 0.5].map((limit) => bestOf(results, limit)?.values[0])).toEqual([1, 2, 3, undefined]);
});

test('the table has medians, the spread, failures, and a warning of a short input', () => {
  const short = { failedPerSecond: 2, ended: true, measuredMs: 40 };
  const best = summarize(['2'], [run(12_000, 4), run(9000, 2), run(10_000, 3)]);
  const results = [summarize(['1'], [run(50, 0.25, short)]), best, { values: ['3'], error: 'broken' }];
  expect(formatTable({ sweeps: ['threads'], results, best, maxP99Ms: null }).split('\n')).toEqual([
    'threads   tuples/s   spread   p50 ms   p99 ms   p99.9 ms   failed/s',
    '      1         50       0%        1     0.25         99          2',
    '      2     10,000      30%        1        3         99          0   best',
    '      3     failed',
    '',
    'Best: threads=2. It has the lowest p99 within 5% of the highest throughput.',
    'The input ended after as little as 40 ms of measuring. Give it more, for figures to trust.',
    '',
  ]);
});

const parse = (...texts) => texts.reduce((earlier, text) => sweepParser(runFlags())(text, earlier), []);

test.each(['transport.batchBytes', 'transport-batch-bytes', '--transport-batch-bytes'])(
  '%s names an option',
  (name) => {
    const settings = settingsOf(parse(`${name}=512, default`), { transportBatchBytes: 1024, threads: 2 });
    expect(settings.map(({ flags }) => optionsOf(flags))).toEqual([
      { transport: { batchBytes: 512 }, threads: 2 },
      { transport: {}, threads: 2 },
    ]);
  },
);

const many = (name) => `${name}=${Array.from({ length: 40 }, (_, index) => index)}`;

test.each([
  [['threads'], 'needs a name and values'],
  [['threads=1,'], 'empty'],
  [['threads=1,1'], 'twice'],
  [['parallelism=1'], 'cannot be swept'],
  [['maxSpoutPending=1', 'max-spout-pending=2'], 'swept already'],
  [[many('threads'), many('workers')], '1600 settings'],
])('a bad sweep is refused: %#', (texts, message) => {
  expect(() => parse(...texts)).toThrow(message);
});
