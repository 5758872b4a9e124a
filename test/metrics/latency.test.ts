import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { LATENCY_BUCKETS, latenciesSince, latencyBucketOf, percentileMs } from '../../src/metrics/latency.js';
import { LatencySampler } from '../../src/metrics/latency-sampler.js';
import { testBolt } from '../../src/testing/index.js';
import { seededRandom } from '../../src/testing/seeded-random.js';

fc.configureGlobal({ seed: 3 });

function histogramOf(latenciesMs) {
  const counts = new Array(LATENCY_BUCKETS).fill(0);
  for (const latencyMs of latenciesMs) counts[latencyBucketOf(latencyMs)]++;
  return counts;
}

/** Trees begin `gapMs` apart. Returns the histogram, and how many were timed. */
function sample(trees, gapMs, latencyOf) {
  const buckets = new Float64Array(LATENCY_BUCKETS);
  const sampler = new LatencySampler(buckets, seededRandom(1));
  let timed = 0;
  for (let tree = 1; tree <= trees; tree++) {
    if (--sampler.untilNext > 0) continue;
    timed++;
    sampler.begin(0, tree * gapMs);
    sampler.end(0, tree * gapMs + latencyOf(tree));
  }
  return { latencies: [...buckets], timed };
}

test('a percentile is never below the true one, and at most 9.1% above', async () => {
  const anyMs = fc.integer({ min: 1, max: 1e9 }).map((microseconds) => microseconds / 1000);
  await fc.assert(
    fc.property(fc.array(anyMs, { minLength: 1 }), fc.integer({ min: 1, max: 100 }), (all, percent) => {
      const exact = all.toSorted((one, other) => one - other)[Math.ceil((all.length * percent) / 100) - 1];
      const ratio = percentileMs(histogramOf(all), percent) / exact;
      expect(ratio).toBeGreaterThanOrEqual(1);
      expect(ratio).toBeLessThan(1.091);
    }),
  );
});

test('two readings give the latencies between them', () => {
  const earlier = histogramOf([0, 1, 1, 1]);
  expect(percentileMs(latenciesSince(histogramOf([0, 1, 1, 1, 64]), earlier), 50)).toBe(64);
  expect(percentileMs(latenciesSince(earlier, earlier), 50)).toBeNaN();
});

test('a trickle is timed in full', () => {
  expect(sample(500, 1, () => 2).latencies).toEqual(histogramOf(new Array(500).fill(2)));
});

test('a flood is sampled, and a slow tree in every sixteen still shows', () => {
  const { latencies, timed } = sample(2e6, 0.0001, (tree) => (tree % 16 === 0 ? 128 : 0.9));
  expect(timed).toBeLessThan(2500);
  expect(latencies.reduce((sum, count) => sum + count) / 2e6).toBeCloseTo(1, 2);
  expect([90, 96].map((percent) => Math.round(percentileMs(latencies, percent) / 16))).toEqual([0, 8]);
});

test('a trickle is timed in full after a flood too', async () => {
  const bolt = await testBolt({ open: () => ({ execute() {} }) }, { input: {} });
  const timed = () => bolt.metrics().latencies.input.reduce((sum, count) => sum + count);
  await bolt.send(...new Array(5000).fill({}));
  await bolt.advance(1000);
  // This one is emitted before the task has looked at the clock.
  await bolt.send({});
  for (const trees of [5002, 5003, 5004]) {
    await bolt.advance(1000);
    await bolt.send({});
    expect(timed()).toBe(trees);
  }
});
