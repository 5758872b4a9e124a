// `npm run simulate -- 17` replays one seed and prints its scenario, and `npm run simulate -- 1 5000` plays a range.

import { expect, test } from 'vitest';
import { node, ROOT } from '../cli/processes.js';
import { AMBUSHES } from './ambush.js';
import { FAULTS } from './faults.js';
import { planOf, simulate } from './simulate.js';

const SEEDS = 300;
const SEEDS_PER_TEST = 25;
const FEWEST_AMBUSHES = 5;
/** Several times what the rarest events take, so a change that shifts the dice still passes. */
const LAST_AMBUSH_SEED = 1500;
const LAST_HOLDING_SEED = 3000;

/** How often each thing happened. */
const seen = new Map();

async function play(seed) {
  for (const [what, count] of (await simulate(seed)).seen) seen.set(what, (seen.get(what) ?? 0) + count);
}

for (let from = 1; from <= SEEDS; from += SEEDS_PER_TEST) {
  const to = from + SEEDS_PER_TEST - 1;
  test(`seeds ${from} to ${to} keep every promise`, async () => {
    const failures = [];
    for (let seed = from; seed <= to; seed++) await play(seed).catch((error) => failures.push(error.message));
    if (failures.length > 0) expect.fail(failures.join('\n\n'));
  });
}

test('deaths and broken links land in every step of a rebalance again and again', { timeout: 180_000 }, async () => {
  const rare = () => AMBUSHES.filter((what) => !(seen.get(what) >= FEWEST_AMBUSHES));
  for (let seed = SEEDS + 1; seed <= LAST_AMBUSH_SEED && rare().length > 0; seed++)
    if (planOf(seed).faults.some(({ name }) => name === 'ambush')) await play(seed);
  expect(rare()).toEqual([]);
});

test('a rebalance moves an input that is held in state', { timeout: 180_000 }, async () => {
  for (let seed = SEEDS + 1; seed <= LAST_HOLDING_SEED && !seen.has('moved input'); seed++)
    if (planOf(seed).scenario.bolts.some(({ holdsInState }) => holdsInState)) await play(seed);
  expect(seen.has('moved input')).toBe(true);
});

test('those seeds reach every outcome, fault and kind of work', () => {
  const outcomes = ['ack', 'error', 'timeout', 'lost', 'abandoned', 'onFailure', 'clean end', 'recovery'];
  const work = ['replay', 'dead letter', 'join', 'expiry', 'cycle', 'full', 'tick', 'finish'];
  const changes = ['new epoch', 'refusal', 'failed open', 'put off', 'redelivery', 'moved input', 'moved tree'];
  expect([...seen.keys()].sort()).toEqual(
    [...outcomes, ...work, ...changes, ...AMBUSHES, ...Object.keys(FAULTS)].sort(),
  );
});

test('a seed plays the same way twice', async () => {
  const story = async (seed) => {
    const { emissions, seen, world } = await simulate(seed);
    return { receivers: emissions.map(({ receivers }) => receivers), seen, endMs: world.clock.now() };
  };
  for (let seed = 1; seed <= 10; seed++) expect(await story(seed)).toEqual(await story(seed));
});

test('the command plays a range, and prints a summary', async () => {
  expect(await node(['test/simulation/run.mjs', '5', '9'], { cwd: ROOT }).ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Seeds 5 to 9: 0 of 5 failed, .*\nThey reached [1-9].*\n$/),
    stderr: '',
  });
});
