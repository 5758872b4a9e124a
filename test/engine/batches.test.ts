import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import batches from './batches.mjs';

const { everywhere } = testsOf(batches);
const sizesOf = (run) => run.values('batch').map(({ length }) => length);
/** A bolt's notes can arrive after those of the spout that it has acked to. */
const batched = (run, count) => run.until(() => run.values('batch').flat().length >= count);
const failed = (run) => sorted(run.values('fail').map(({ id }) => id));

everywhere('a batch is what has arrived, up to maxSize, and waits for nothing', async ({ launch }) => {
  const run = await launch('sized', { params: { count: 1001, batch: { maxSize: 8 }, ends: false } });
  await run.noted('ack', 1001);
  await batched(run, 1001);
  expect(run.values('batch').flat()).toEqual(range(1001));
  expect(Math.max(...sizesOf(run))).toBe(8);
  expect(await run.counts('store')).toMatchObject({ executed: 1001, acked: 1001 });
});

everywhere('with lingerMs a batch waits until it is full, or the run stops', async ({ launch }) => {
  const run = await launch('sized', { params: { count: 250, batch: { maxSize: 100, lingerMs: 20_000 }, ends: false } });
  await run.noted('ack', 200);
  await batched(run, 200);
  await run.until(async () => (await run.counts('source')).emitted === 250);
  expect(await run.plateau('source', 'acked')).toBe(200);
  expect(sizesOf(run)).toEqual([100, 100]);
  await run.app.stop({ timeoutMs: 10_000 });
  expect(sizesOf(run)).toEqual([100, 100, 50]);
});

everywhere('a batch that never fills goes after lingerMs', async ({ launch }) => {
  const run = await launch('sized', { params: { count: 3, batch: { maxSize: 100, lingerMs: 30 }, ends: false } });
  await run.noted('ack', 3);
  await batched(run, 3);
  expect(run.values('batch').flat()).toEqual([0, 1, 2]);
});

everywhere('each item of a batch is anchored, and can be failed, on its own', async ({ complete }) => {
  const run = await complete('anchored');
  expect(failed(run)).toEqual([4, 13]);
  expect(run.values('ack')).toHaveLength(18);
});

everywhere('a throw fails the whole batch', async ({ complete }) => {
  const run = await complete('poisoned');
  expect(failed(run)).toEqual(run.values('batch').find((batch) => batch.includes(14)));
  expect(failed(run).length).toBeGreaterThan(1);
});

everywhere('a replay gets a batch of its own, so one bad tuple condemns no other', async ({ complete }) => {
  const run = await complete('poisoned', { params: { retry: { attempts: 2, backoffMs: 0 } } });
  expect(run.values('fail')).toMatchObject([{ id: 14, attempt: 2, message: 'poison' }]);
  expect(run.values('ack')).toHaveLength(29);
});

everywhere('batches in flight together never share a key, and each key stays in order', async ({ complete }) => {
  const run = await complete('keyed');
  const keyOf = (n) => Math.floor(n / 3) % 20;
  const inFlight = new Map();
  let most = 0;
  for (const { event, value: batch } of run.notes) {
    const busy = [...inFlight.values()].flat();
    if (event === 'done') inFlight.delete(batch[0]);
    else expect(batch.map(keyOf).filter((key) => busy.includes(key))).toEqual([]);
    if (event === 'batch') most = Math.max(most, inFlight.set(batch[0], batch.map(keyOf)).size);
  }
  expect(most).toBe(3);
  const byKey = (ns) => ns.toSorted((one, other) => keyOf(one) - keyOf(other));
  expect(byKey(run.values('batch').flat())).toEqual(byKey(range(600)));
});
