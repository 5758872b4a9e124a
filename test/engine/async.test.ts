import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { range } from '../support/scenario.mjs';
import scenarios from './async.mjs';

const { everywhere } = testsOf(scenarios);

for (const concurrency of [undefined, 100]) {
  everywhere(`a task has ${concurrency ?? 1} in flight, each call anchored to its own input`, async ({ launch }) => {
    const run = await launch('gated', { params: { concurrency } });
    const inFlight = 2 * (concurrency ?? 1);
    await run.until(async () => (await run.counts('waiter')).executed >= inFlight);
    expect(await run.plateau('waiter', 'executed')).toBe(inFlight);
    expect(run.values('ack')).toEqual([]);
    run.open('gate');
    await run.app.done;
    expect(
      run
        .values('fail')
        .map(({ id, message }) => `${id} ${message}`)
        .sort(),
    ).toEqual(['107 107', '207 207', '307 307', '7 7']);
    expect(run.values('ack')).toHaveLength(396);
  });
}

everywhere('one key is handled in order, and a slow key holds up no other', async ({ launch }) => {
  const keys = 7;
  const run = await launch('keyed', { params: { keys }, maxSpoutPending: 1000 });
  await run.noted('step', 2 * 40 * (keys - 1) + 1);
  run.open('gate');
  await run.app.done;
  for (const key of range(keys)) {
    const steps = run.values('step').filter((step) => step.key === key);
    const expected = range(40).flatMap((turn) => [`begin ${turn * keys + key}`, `end ${turn * keys + key}`]);
    expect(steps.map(({ step }) => step)).toEqual(expected);
  }
});

everywhere('promises that settle at once starve neither timers nor stop', async ({ launch }) => {
  const run = await launch('breathless');
  await run.noted('timer');
  await run.app.stop();
  const { emitted, acked } = await run.counts('source');
  expect(acked).toBe(emitted);
});
