import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Custom, PartialKey, RoundRobin } from '../../src/grouping/choosers.js';
import { HASH_SEED, hashString } from '../../src/grouping/hash.js';
import { seededRandom } from '../../src/testing/seeded-random.js';
import { refusal } from '../base/refusal.js';

fc.configureGlobal({ seed: 3 });

const anyTasks = fc.integer({ min: 1, max: 40 });

function loadsOf(tasks, tuples, choose) {
  const loads = Array(tasks).fill(0);
  for (let sent = 0; sent < tuples; sent++) loads[choose(sent)]++;
  return loads;
}

test('shuffle never gives one task two more than another', async () => {
  await fc.assert(
    fc.property(anyTasks, fc.nat(255), fc.nat(500), (tasks, start, tuples) => {
      const turns = new RoundRobin(tasks, start);
      const loads = loadsOf(tasks, tuples, () => turns.next());
      expect(Math.max(...loads) - Math.min(...loads)).toBe(tuples % tasks === 0 ? 0 : 1);
    }),
  );
});

test('a partial key is split evenly over two tasks', async () => {
  await fc.assert(
    fc.property(anyTasks, fc.integer(), (tasks, hash) => {
      const chooser = new PartialKey(tasks);
      expect(loadsOf(tasks, 10, () => chooser.next(hash)).filter(Boolean)).toEqual(tasks === 1 ? [10] : [5, 5]);
    }),
  );
});

test('with a fifth of all tuples on one key, the busiest of eight tasks is within 10% of the mean', async () => {
  const [tasks, tuples] = [8, 20_000];
  const property = fc.property(fc.string(), fc.integer(), fc.integer({ min: 1, max: 4 }), (hotKey, seed, senders) => {
    const random = seededRandom(seed);
    const choosers = Array.from({ length: senders }, () => new PartialKey(tasks));
    const nextKey = () => (random() < 0.2 ? hotKey : `key ${Math.floor(random() * 1000)}`);
    const loads = loadsOf(tasks, tuples, (sent) => choosers[sent % senders].next(hashString(HASH_SEED, nextKey())));
    expect(Math.max(...loads) / (tuples / tasks)).toBeLessThan(1.1);
  });
  await fc.assert(property, { numRuns: 30 });
});

test('a custom grouping chooses among the ids that it was given', () => {
  const choose = (chosen) => new Custom(() => chosen, [4, 5, 6], 'It').next({});
  expect([5, [6, 4], []].map(choose)).toEqual([[1], [2, 0], []]);
  for (const chosen of [3, 7, 4.5, '5', undefined, [4, 0]])
    expect(refusal('INVALID_TUPLE', () => choose(chosen))).toMatch(/^It chose .* not one of the task ids/);
});
