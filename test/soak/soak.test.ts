import { describe, expect, test } from 'vitest';
import { node, ROOT } from '../cli/processes.js';
import { DECK } from './faults.mjs';
import { Ledger } from './ledger.mjs';
import { trendsOf } from './resources.mjs';

test.runIf(process.platform === 'linux')('one round of every fault loses nothing', { timeout: 180_000 }, async () => {
  const { code, stdout, stderr } = await node(['test/soak/main.mjs', '0.001', '1'], { cwd: ROOT }).ended;
  expect(code, stderr).toBe(0);
  for (const { name } of DECK) expect(stdout).toContain(`${name} 1`);
  expect(stdout).toMatch(/^orders: \d+ settled\. [1-9]\d* were clear of any loss/m);
});

describe('the ledger', () => {
  const come = (ledger, play = 0) => ledger.arrive('path', { n: 0, play });
  const ack = (ledger) => ledger.ack(0);
  const replay = (ledger) => come(ledger, 1);
  const expose = (ledger) => ledger.expose();
  const audit = (ledger) => ledger.audit(1);
  function follow(steps, namesPlays) {
    const ledger = new Ledger({ name: 'test', paths: ['path'], weight: 2, namesPlays });
    for (const step of steps) step(ledger);
    return ledger;
  }

  test.each([
    ['had not come', [expose, ack]],
    ['had not come', [(ledger) => ledger.arrive('path', { n: 0, play: 0, weight: 1 }), ack]],
    ['twice', [come, come]],
    ['twice', [expose, (ledger) => ledger.shelter(0), come, come]],
    ['twice', [expose, replay, replay], true],
    ['after its ack', [come, ack, expose, come]],
    ['nothing had been lost', [replay]],
    ['never acked', [come, audit]],
  ])('refuses with "%s"', (violation, steps, namesPlays = false) => {
    expect(() => follow(steps, namesPlays)).toThrow(violation);
  });

  test('allows the repeats of a loss', () => {
    expect(follow([expose, come, come, ack, come, audit], false)).toMatchObject({ repeated: 1, exact: 0 });
  });
});

test('a steady leak is told from a warm-up', () => {
  const growing = (amountAt) => {
    const samples = Array.from({ length: 16 }, (_, round) => amountAt(round)).map((amount) => ({
      descriptors: amount,
      threads: 10,
      'live MiB': amount,
      'resident MiB': 100,
    }));
    return trendsOf(samples).flatMap(({ figure, isFlat }) => (isFlat ? [] : figure));
  };
  expect(growing((round) => 20 + round)).toEqual(['descriptors', 'live MiB']);
  expect(growing((round) => 20 + 5 * Math.min(round, 4))).toEqual([]);
});
