import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { range } from '../support/scenario.mjs';
import { expectExact } from './exact.js';
import flow from './flow.mjs';
import { flows } from './parts.mjs';

const { everywhere, offHost, onThreads } = testsOf(flow);

everywhere('counts are exact, and keys in order, through changes of tasks', async ({ launch }) => {
  const run = await launch('chain');
  for (const [pass, count] of [
    [1, 5],
    [4, 2],
    [3, 1],
    [2, 3],
  ]) {
    await flows(run, 'count');
    await run.app.rebalance({ parallelism: { pass, count } });
  }
  await expectExact(run);
  expect(run.notesOf('finish')).toHaveLength(3);
  for (const component of ['source', 'pass', 'count'])
    expect(run.notesOf('close', component)).toHaveLength(run.notesOf('open', component).length);
});

onThreads(1, 'and through changes of threads and workers, up and down', async ({ launch }) => {
  const run = await launch('chain');
  const changes = [
    [{ threads: 3 }, 3, 1],
    [{ threads: 0 }, 0, 1],
    [{ workers: 2, threads: 1 }, 2, 3],
    [{ workers: 1, threads: 2, parallelism: { count: 3 } }, 2, 2],
    [{ workers: 0 }, 2, 1],
  ];
  for (const [change, threads, processes] of changes) {
    await flows(run, 'count');
    await run.app.rebalance(change);
    const reading = await run.app.observe();
    expect([run.app.threads, reading.workers.filter(({ isUp }) => isUp).length]).toEqual([threads, processes]);
    expect(reading.components[0].tasks).toHaveLength(2);
  }
  await expectExact(run);
});

onThreads(1, 'a file spout moves with no line repeated, and needs no retry', async ({ prepare }) => {
  const text = range(20_000).map(String);
  const run = prepare('file');
  writeFileSync(join(run.folder, 'text'), text.join('\n'));
  await run.start();
  for (const change of [{ threads: 2 }, { workers: 1 }, { workers: 0, threads: 0 }]) {
    await flows(run, 'take');
    await run.app.rebalance(change);
  }
  run.open('go on');
  await run.app.done;
  expect(run.values('line').sort((one, other) => one - other)).toEqual(text);
});

onThreads(2, 'tasks that need not change are not replaced, and keep their ids', async ({ launch }) => {
  const run = await launch('chain', { params: { source: { restartable: false }, pass: { restartable: false } } });
  const idsOf = async () => (await run.app.observe()).components.map(({ tasks }) => tasks.map(({ id }) => id));
  expect(await idsOf()).toEqual([
    [1, 2],
    [3, 4],
    [5, 6],
  ]);
  await run.app.rebalance({ parallelism: { count: 3 } });
  expect(await idsOf()).toEqual([
    [1, 2],
    [3, 4],
    [5, 6, 7],
  ]);
  expect(run.notesOf('open')).toHaveLength(7);
  expect(run.notesOf('close')).toEqual([]);
  await expectExact(run);
});

everywhere('what timers emit and settle during the change is neither lost nor repeated', async ({ launch }) => {
  const run = await launch('timers');
  for (const count of [3, 1, 2]) {
    await flows(run, 'count');
    await run.app.rebalance({ parallelism: { count, pass: 4 - count } });
  }
  await expectExact(run);
});

everywhere('pending calls get their own answers', async ({ launch }) => {
  const run = await launch('calls');
  const calls = [];
  for (const work of [3, 1, 2]) {
    const call = () => calls.push(run.app.call({ name: 'double' }, { n: calls.length }));
    range(50).forEach(call);
    const timer = setInterval(call, 1);
    await run.app.rebalance({ parallelism: { work }, threads: work - 1 }).finally(() => clearInterval(timer));
  }
  expect(await Promise.all(calls)).toEqual(calls.map((_, n) => [{ n: n * 2 }]));
});

everywhere('a sender that knows its receivers by id is replaced with them', async ({ launch }) => {
  const run = await launch('direct', { params: { restartable: true } });
  await run.noted('first');
  await run.app.rebalance({ parallelism: { sink: 3 } });
  await run.noted('first', 4);
  expect(run.values('first').sort()).toEqual(['0 of 1', '0 of 3', '1 of 3', '2 of 3']);
  await run.app.rebalance({ parallelism: { sink: 2 } });
  await run.app.stop();
  const { components, counters } = await run.app.metrics();
  expect(counters).toEqual([{ component: 'sink', name: 'got', labels: {}, value: components.source.emitted }]);
});

everywhere('a paused run stays paused', async ({ launch }) => {
  const run = await launch('chain');
  await run.app.deactivate();
  await run.app.rebalance({ threads: 2, parallelism: { count: 3 } });
  const { emitted } = await run.counts('source');
  await run.app.rebalance({ threads: 1 });
  expect(await run.counts('source')).toMatchObject({ emitted });
  await run.app.activate();
  await flows(run, 'count');
  await expectExact(run);
});

everywhere('two rebalances take turns', async ({ launch }) => {
  const run = await launch('chain');
  await Promise.all([{ count: 4, pass: 3 }, { count: 2 }].map((parallelism) => run.app.rebalance({ parallelism })));
  expect((await run.app.observe()).components.map(({ tasks }) => tasks.length)).toEqual([2, 3, 2]);
  await expectExact(run);
});

everywhere('a stop calls off a rebalance that is not ready, and later ones', async ({ launch }) => {
  const run = await launch('chain', { params: { trouble: 'slow open' }, parallelism: { pass: 1 } });
  run.open('trouble');
  const errors = [2, 3].map((pass) => rejectionOf(run.app.rebalance({ parallelism: { pass } })));
  await run.until(() => run.notesOf('open', 'pass').length === 3);
  await flows(run, 'count');
  await run.app.stop();
  errors.push(rejectionOf(run.app.rebalance({})));
  expect(await Promise.all(errors)).toMatchObject(Array(3).fill({ code: 'STOPPED' }));
  const { source, count } = (await run.app.metrics()).components;
  expect(count.executed).toBe(source.emitted);
  expect(run.notesOf('close', 'pass')).toHaveLength(3);
});

everywhere('the end of input waits for a rebalance that has begun', async ({ launch }) => {
  const run = await launch('chain', { params: { trouble: 'slow open' }, parallelism: { pass: 1 } });
  run.open('trouble');
  const changed = run.app.rebalance({ parallelism: { pass: 2, count: 5 } });
  await run.until(() => run.notesOf('open', 'pass').length === 3);
  run.open('end');
  await run.noted('total', 2);
  run.open('go on');
  await changed;
  await expectExact(run);
  expect(run.notesOf('finish')).toHaveLength(5);
});

offHost('a death during the change is recovered from as any other', async ({ launch }) => {
  for (const when of ['execute', 'close']) {
    const run = await launch('deaths', { params: { when } });
    await flows(run, 'work');
    run.open('trouble');
    await run.app.rebalance({ parallelism: { work: 2 } });
    await run.until(() => run.notes.some(({ event }) => event.includes('Restarting')));
    await flows(run, 'work');
    run.open('end');
    await run.app.done;
    expect((await run.counts('source')).acked).toBe(run.values('total')[0]);
  }
});

everywhere('a replaced task that fails to close ends the run', async ({ launch }) => {
  const run = await launch('chain', { params: { trouble: 'bolt close' } });
  run.open('trouble');
  const error = { code: 'FATAL', message: expect.stringMatching(/"pass".* failed in close: No flush/) };
  expect(await rejectionOf(run.app.rebalance({ parallelism: { pass: 7 } }))).toMatchObject(error);
  expect(await rejectionOf(run.app.done)).toMatchObject(error);
});

onThreads(2, 'a change that would lose something is refused, and the run goes on', async ({ launch }) => {
  const fixed = { restartable: false, parallelism: 2 };
  const cases = [
    [{ pass: fixed }, { parallelism: { pass: 3 } }, /bolt "pass" from 2 to 3.*not restartable, and does not use state/],
    [{ pass: fixed }, { threads: 1 }, /end the thread of bolt "pass" \(task \d\).*not restartable/],
    [{ source: fixed }, { workers: 1 }, /end the thread of spout "source".*not restartable, and has no handOver/],
    [{}, { parallelism: { source: 3 } }, /spout "source" from 2 to 3 tasks. A spout keeps its number/],
    [{ count: { fixedParallelism: true } }, { parallelism: { count: 3 } }, /"count", which has fixedParallelism/],
    [{}, { parallelism: { cuont: 3 } }, /"cuont", which is not a component.*"count"/],
    [{}, { thread: 3 }, /Unknown option "thread" of rebalance.*"threads"/],
    [{}, { threads: -1 }, /threads of rebalance must be a whole number/],
    [{}, undefined, /rebalance takes an object/],
  ];
  for (const [params, change, pattern] of cases) {
    const run = await launch('chain', { params });
    expect(await rejectionOf(run.app.rebalance(change))).toMatchObject({
      code: 'INVALID_OPTION',
      message: expect.stringMatching(pattern),
    });
    expect(run.notesOf('close')).toEqual([]);
    await flows(run, 'count');
    await expectExact(run);
  }
  const run = await launch('direct');
  await expect(run.app.rebalance({ parallelism: { sink: 2 } })).rejects.toThrow(/replace bolt "router", which knows/);
});

onThreads(1, 'so is one in which a new task fails to open', async ({ launch }) => {
  const cases = [
    ['bolt open', { threads: 2 }, /refused, since bolt "pass" \(task \d\) failed in open: No database/],
    ['bolt open', { workers: 2 }, /failed in open: No database/],
    ['spout open', { threads: 2 }, /refused, since spout "source" \(task 2\) failed in open: No source/],
    ['spout open', { workers: 1 }, /failed in open: No source/],
    ['exit in open', { workers: 1 }, /refused, since a new thread failed: .*"pass".* exit code 3/],
  ];
  for (const [trouble, change, pattern] of cases) {
    const run = await launch('chain', { params: { trouble } });
    await flows(run, 'count');
    run.open('trouble');
    expect(await rejectionOf(run.app.rebalance(change))).toMatchObject({
      code: 'FAILED',
      message: expect.stringMatching(pattern),
    });
    const { threads, workers } = await run.app.observe();
    expect([threads.length, workers.length]).toEqual([1, 1]);
    await flows(run, 'count');
    await expectExact(run);
  }
});

everywhere('one that cannot drain in time says what it waited for', async ({ launch }) => {
  const run = await launch('stuck');
  await run.until(async () => (await run.counts('work')).executed > 0);
  const error = await rejectionOf(run.app.rebalance({ parallelism: { work: 2 } }, { timeoutMs: 1500 }));
  expect(error).toMatchObject({ code: 'TIMEOUT', message: expect.stringMatching(/"work".*1 inputs unsettled/) });
  run.open('go on');
  await flows(run, 'work');
  await run.app.rebalance({ parallelism: { work: 2 } });
});
