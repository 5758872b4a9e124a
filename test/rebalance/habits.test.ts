import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import habits from './habits.mjs';

const { everywhere, onThreads } = testsOf(habits);

onThreads(1, 'a spout moves only once its nextTuple has emitted what it took', async ({ launch }) => {
  const run = await launch('pulls');
  for (const workers of [1, 0, 1]) {
    await run.noted('took', run.notesOf('took').length + 1);
    await run.app.rebalance({ workers });
  }
  run.open('end');
  await run.app.done;
  expect(run.values('got')).toEqual(range(run.values('total')[0]));
});

onThreads(1, 'one whose nextTuple goes on waiting cannot move', async ({ launch }) => {
  const run = await launch('pulls', { params: { waits: true } });
  await run.noted('took');
  await expect(run.app.rebalance({ threads: 0 })).rejects.toThrow(
    /"source".* must move, and its nextTuple has not returned/,
  );
  run.open('end');
  await run.app.done;
  expect(run.values('got')).toEqual([0]);
});

onThreads(2, 'a bolt with state ticks before any of its keys leave', async ({ launch }) => {
  for (const holds of [false, true]) {
    for (const count of [1, 5]) {
      const run = await launch('dirty', { params: { holds } });
      await run.executed('count', 20);
      await run.app.rebalance({ parallelism: { count } });
      await run.app.stop();
      expect(sorted(run.values('update'))).toEqual(range(20).map((n) => n + 100));
    }
  }
});

onThreads(2, 'a task that asked for the tasks of a bolt as it opened is replaced with them', async ({ launch }) => {
  const run = await launch('asks', { params: { restartable: true } });
  await run.app.rebalance({ parallelism: { parts: 3 } });
  expect(run.values('parts')).toEqual([1, 3]);
  const { app } = await launch('asks');
  await expect(app.rebalance({ parallelism: { parts: 3 } })).rejects.toThrow(/replace bolt "merge", which knows them/);
});

onThreads(1, 'a spout with no position moves only if its thread ends, and that is logged', async ({ launch }) => {
  const run = await launch('positionless');
  await run.executed('sink', 10);
  await run.app.rebalance({ threads: 2 });
  expect([run.warnings, (await run.counts('source')).emitted]).toEqual([[], 10]);
  await run.app.rebalance({ threads: 0 });
  expect(run.warnings).toEqual([1, 2].map((id) => expect.stringMatching(`"source" \\(task ${id}\\).* starts afresh`)));
});

onThreads(1, "an 'auto' bolt that cannot be replaced keeps its tasks, and that is logged", async ({ launch }) => {
  const run = await launch('plain');
  await run.app.rebalance({ threads: 2 });
  expect((await run.app.observe()).components[1].tasks).toHaveLength(1);
  expect(run.warnings).toEqual([expect.stringMatching(/bolt "sink" keeps its number of tasks/)]);
});

onThreads(1, 'a held input that has been emitted from is never executed again', async ({ launch }) => {
  const run = await launch('early');
  await run.executed('sink', 20);
  await expect(run.app.rebalance({ parallelism: { early: 2 } })).rejects.toThrow(
    /"early".* inputs that it has emitted from/,
  );
  await run.app.stop();
  expect(run.values('got')).toEqual(range(20));
});

onThreads(1, "a replaced bolt's timer ends nothing, and gets one warning", async ({ launch }) => {
  const run = await launch('beats');
  await run.app.rebalance({ parallelism: { beat: 2 } });
  await run.until(() => run.warnings.length > 0);
  const { emitted } = await run.counts('beat');
  await run.until(async () => (await run.counts('beat')).emitted > emitted + 10);
  run.open('end');
  await run.app.stop();
  expect(run.warnings).toEqual([expect.stringMatching(/"beat".* Timers do not move/)]);
});

everywhere('an output holds up no change, whether its listener is missing or waits for a call', async ({ launch }) => {
  const run = await launch('outputs');
  await run.until(async () => (await run.counts('out')).executed > 0);
  await run.app.rebalance({ parallelism: { pass: 2 } });
  const got = [];
  run.app.subscribe({ id: 'out' }, async (tuple) => got.push((await run.app.call({ name: 'echo' }, tuple))[0].n));
  await run.app.rebalance({ parallelism: { pass: 3 } });
  await run.until(async () => (await run.counts('source')).acked === 300);
  expect(sorted(got)).toEqual(range(300));
});
