// SIMULATION_SEEDS=17 replays one seed and prints its scenario. SIMULATION_SEEDS=1-5000 runs a range.

import { expect, test } from 'vitest';
import { FAULTS } from './faults.js';
import { simulate } from './simulate.js';

const SEEDS_PER_TEST = 50;
const chosen = process.env.SIMULATION_SEEDS;
const [first, last = first] = (chosen ?? '1-300').split('-').map(Number);
if (!(Number.isInteger(first) && Number.isInteger(last) && first <= last))
  throw new Error(`SIMULATION_SEEDS must be a seed, or a range such as 1-5000, not "${chosen}"`);

const seen = new Set();

for (let from = first; from <= last; from += SEEDS_PER_TEST) {
  const to = Math.min(last, from + SEEDS_PER_TEST - 1);
  test(`seeds ${from} to ${to} keep every promise`, async () => {
    const failures = [];
    for (let seed = from; seed <= to; seed++) {
      await simulate(seed, first === last ? console.log : undefined).then(
        (ledger) => {
          for (const what of ledger.seen.keys()) seen.add(what);
        },
        (error) => failures.push(error.message),
      );
    }
    if (failures.length > 0) expect.fail(failures.join('\n\n'));
  });
}

test.skipIf(chosen)('those seeds reach every outcome, fault and kind of work', () => {
  const outcomes = ['ack', 'error', 'timeout', 'lost', 'abandoned', 'onFailure', 'clean end', 'recovery'];
  const work = ['replay', 'dead letter', 'join', 'expiry', 'cycle', 'full', 'tick', 'finish'];
  const changes = ['new epoch', 'refusal', 'failed open', 'put off', 'redelivery', 'moved input', 'moved tree'];
  expect([...seen].sort()).toEqual([...outcomes, ...work, ...changes, ...Object.keys(FAULTS)].sort());
});

test.skipIf(chosen)('a seed plays the same way twice', async () => {
  const story = async (seed) => {
    const { emissions, seen, world } = await simulate(seed);
    return { receivers: emissions.map(({ receivers }) => receivers), seen, endMs: world.clock.now() };
  };
  for (let seed = 1; seed <= 10; seed++) expect(await story(seed)).toEqual(await story(seed));
});
