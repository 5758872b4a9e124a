import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import pressure from './pressure.mjs';

const { everywhere } = testsOf(pressure);
const count = 200_000;

async function expectAllInOrder(run, component = 'last') {
  run.open('gate');
  await run.app.done;
  expect(run.values('out of order')).toEqual([]);
  expect((await run.counts(component)).executed).toBe(count);
}

for (const tracked of [true, false]) {
  everywhere(`a stuck bolt holds back a chain up to its ${tracked ? '' : 'un'}tracked spout`, async ({ launch }) => {
    const run = await launch('chain', { params: { count, tracked }, maxSpoutPending: count });
    expect(await run.plateau('source', 'emitted')).toBeLessThan(count / 10);
    await expectAllInOrder(run);
  });
}

everywhere('one call can emit a great deal while full, and none of it is dropped', async ({ launch }) => {
  const run = await launch('burst', { params: { count } });
  await run.noted('full');
  expect(run.values('full')).toEqual([true]);
  await expectAllInOrder(run);
  expect(run.values('ack')).toEqual([0]);
});

everywhere('past maxOverflowBytes emit throws, and says what to write', async ({ launch }) => {
  const run = await launch('burst', { params: { count }, maxOverflowBytes: 65_536 });
  await run.noted('fail');
  expect(run.values('fail')[0].message).toMatch(/"burst".*maxOverflowBytes \(65536\).*await out\.ready\(\)/);
  const { emitted } = await run.counts('burst');
  expect(emitted).toBeLessThan(10_000);
  run.open('gate');
  await run.app.done;
  expect((await run.counts('last')).executed).toBe(emitted);
});

for (const [scenario, sender] of [
  ['burst', 'burst'],
  ['spoutBurst', 'source'],
]) {
  everywhere(`a loop in "${sender}" that awaits ready stays within bounds`, async ({ launch }) => {
    const run = await launch(scenario, { params: { count, waits: true }, maxOverflowBytes: 4096 });
    expect(await run.plateau(sender, 'emitted')).toBeLessThan(count / 10);
    await expectAllInOrder(run);
    expect(run.values('fail')).toEqual([]);
  });
}

for (const blocks of [false, true]) {
  everywhere(`a bolt that ${blocks ? 'blocks, isolated,' : 'waits'} stops only its own senders`, async ({ launch }) => {
    const run = await launch('twoPipes', { params: { count, blocks } });
    await run.until(async () => (await run.counts('free')).acked === 3 * count);
    expect((await run.counts('stalled')).emitted).toBeLessThan(count / 10);
    await expectAllInOrder(run, 'stuck');
  });
}

everywhere('threads that flood each other do not deadlock', async ({ complete }) => {
  const run = await complete('crossfire', { params: { count: 2000 }, maxSpoutPending: 2000 });
  expect((await run.counts('source')).acked).toBe(6000);
  expect((await run.counts('third')).executed).toBe(24_000);
});
