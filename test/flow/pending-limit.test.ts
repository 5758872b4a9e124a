import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AUTO_PENDING_BYTES, PendingLimit } from '../../src/flow/pending-limit.js';

fc.configureGlobal({ seed: 3 });

const near = (threads) => ({ threads, isNear: true, batched: 0 });

/** An endless spout before a queue that serves one tree per `serviceMs`. Returns how long each tree took. */
function latenciesOf(limit, serviceMs, trees) {
  const queue = [];
  return Array.from({ length: trees }, (_, served) => {
    const now = served * serviceMs;
    limit.review(now);
    while (limit.hasRoom) {
      limit.add(0);
      queue.push({ at: now, round: limit.startFlowing() });
    }
    limit.review(now);
    const { at, round } = queue.shift();
    limit.stopFlowing(round);
    limit.remove(0);
    return now + serviceMs - at;
  });
}

test('a number is the most that can be pending', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 200 }), (most) => {
      expect(Math.max(...latenciesOf(new PendingLimit(most, near(2), 1000), 1, 500))).toBe(most);
    }),
  );
});

test("'auto' opens up, and keeps queueing below a third of the timeout", async () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 50 }),
    fc.integer({ min: 2000, max: 8000 }),
    (serviceMs, timeoutMs) => {
      const latencies = latenciesOf(new PendingLimit('auto', near(1), timeoutMs), serviceMs, 5000);
      expect(Math.max(...latencies)).toBeLessThan(timeoutMs / 3);
      expect(latencies.at(-1)).toBeGreaterThan(timeoutMs / 32);
    },
  );
  await fc.assert(property, { numRuns: 40 });
});

/** Fills the limit, lets all leave after so long, and gives the new limit. */
function roundPlayer(limit) {
  let now = 0;
  return (roundMs) => {
    const rounds = [];
    while (limit.hasRoom) rounds.push(limit.startFlowing());
    limit.review(now);
    for (const round of rounds) limit.stopFlowing(round);
    now += roundMs;
    limit.review(now);
    return limit.flowLimit;
  };
}

test("'auto' comes down to its floor behind a bolt that has become slow", () => {
  const limit = new PendingLimit('auto', near(3), 1000);
  expect([1, 1, 125, 500, 50_000].map(roundPlayer(limit))).toEqual([24, 192, 384, 192, 3]);
});

test("parked trees count against 'auto' only by their weight", () => {
  const limit = new PendingLimit('auto', near(1), 1000);
  while (limit.hasRoom) {
    limit.add(2 ** 20);
    limit.stopFlowing(limit.startFlowing());
  }
  expect([limit.pending, limit.hasRoomToFlow]).toEqual([AUTO_PENDING_BYTES / 2 ** 20, true]);
});

test.each([
  ['stops at a few thousand trees on one machine', { isNear: true }, 4096],
  ['leaves room there for two large batches', { isNear: true, batched: 1000 }, 6096],
  ['goes further between machines', { isNear: false }, 8192],
])("'auto' %s", (_, reach, most) => {
  const limit = new PendingLimit('auto', { ...near(2), ...reach }, 30_000);
  expect([1, 1, 1, 1].map(roundPlayer(limit)).at(-1)).toBe(most);
});
