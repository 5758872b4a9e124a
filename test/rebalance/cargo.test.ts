import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import cargo from './cargo.mjs';

const { everywhere, onThreads } = testsOf(cargo);

async function finish(run) {
  run.open('more');
  await run.app.done;
}

everywhere('entries follow keys of every kind', async ({ launch }) => {
  const run = await launch('keys');
  const bolts = ['text', 'bytes', 'big', 'real', 'any', 'flag'];
  for (const id of bolts) await run.executed(id, 40);
  await run.app.rebalance({ parallelism: Object.fromEntries(bolts.map((id) => [id, 5])) });
  await finish(run);
  for (const id of bolts) expect(run.values('counts', id).flat()).toEqual(Array(40).fill(2));
});

everywhere('entries arrive unchanged', async ({ launch }) => {
  const run = await launch('entries', { params: { kind: 'rich' } });
  await run.executed('keep', 20);
  await run.app.rebalance({ parallelism: { keep: 5 } });
  await run.app.rebalance({ parallelism: { keep: 1 } });
  await finish(run);
  expect(run.values('entry')).toEqual(Array(20).fill(true));
});

onThreads(2, 'only the keys of the new task move', async ({ launch }) => {
  const run = await launch('entries', { params: { kind: 'owner', count: 900 } });
  await run.executed('keep', 900);
  await run.app.rebalance({ parallelism: { keep: 3 } });
  await finish(run);
  const moves = run.values('owners').filter(([before, now]) => before !== now);
  expect(new Set(moves.map(String))).toEqual(new Set(['0,2', '1,2']));
  expect(Math.abs(moves.length - 300)).toBeLessThan(45);
});

onThreads(2, 'state that cannot be carried is refused, with its place and reason', async ({ launch }) => {
  const cases = [
    [
      'instance',
      /bolt "keep" \(task \d\) has an entry in state\(\), under the key \d+, that holds an instance of Account/,
    ],
    ['proxy', /holds a Proxy/],
    ['function', /holds a function/],
    ['foreign', /"keep".* keeps something under '\d+', which is not the key of any tuple/],
    ['seeded', /"keep".* puts an object in state\(\) as it opens/],
    ['twice', /"keep".* keeps one held input in state\(\) under several keys/],
    ['outside', /"keep".* holds \d+ inputs outside its state\(\)/, 1],
  ];
  for (const [kind, pattern, keep = 3] of cases) {
    const run = await launch('entries', { params: { kind } });
    await run.executed('keep', 20);
    const error = await rejectionOf(run.app.rebalance({ parallelism: { keep } }));
    expect(error).toMatchObject({ code: 'FAILED', message: expect.stringMatching(pattern) });
    await finish(run);
    expect(await run.counts('source')).toMatchObject({ acked: 40, failed: 0 });
  }
});

async function expectPairs(run) {
  await finish(run);
  expect(run.values('pair').sort(([one], [other]) => one - other)).toEqual(range(30).map((key) => [key, key + 30]));
  expect(await run.counts('source')).toMatchObject({ emitted: 60, acked: 60, failed: 0 });
}

for (const inState of [true, false]) {
  everywhere(
    `inputs held ${inState ? 'in state' : 'by a restartable bolt'} meet their partners`,
    async ({ launch }) => {
      const run = await launch('join', { params: { inState, source: 'nothing' } });
      await run.executed('join', 30);
      await run.app.rebalance({ parallelism: { join: 4 } });
      await run.app.rebalance({ parallelism: { join: 3 }, workers: 1, threads: 2 });
      await expectPairs(run);
    },
  );
}

onThreads(1, 'a spout that hands over hears of the tuples that were pending', async ({ launch }) => {
  const run = await launch('join', { params: { inState: true, source: 'handOver' } });
  await run.executed('join', 30);
  await run.app.rebalance({ workers: 2 });
  await expectPairs(run);
  expect(sorted(run.values('ack'))).toEqual(range(60));
});

onThreads(1, 'any other spout with ack stays where it is while its tuples are held', async ({ launch }) => {
  const run = await launch('join', { params: { inState: true, source: 'ack' } });
  await run.executed('join', 30);
  await expect(run.app.rebalance({ workers: 2 })).rejects.toThrow(
    /"source" \(task 1\) must move, and 30 of its tuples/,
  );
  await run.app.rebalance({ threads: 3 });
  await expectPairs(run);
  expect(sorted(run.values('ack'))).toEqual(range(60));
});

onThreads(3, 'a joined tuple outlives the thread that made it', async ({ launch }) => {
  const run = await launch('relays');
  await run.executed('hoard', 20);
  await run.app.rebalance({ threads: 1 });
  await run.app.rebalance({ threads: 2 });
  expect(await run.counts('source')).toMatchObject({ acked: 0, failed: 0 });
  await run.app.stop();
  expect(await run.counts('source')).toMatchObject({ acked: 40, failed: 0 });
});

everywhere('a restartable bolt gets a last tick before it is replaced', async ({ launch }) => {
  const run = await launch('window');
  await run.executed('sum', 10);
  await run.app.rebalance({ parallelism: { sum: 1 } });
  await finish(run);
  expect(run.values('sum')).toEqual([5, 5, 10]);
});
