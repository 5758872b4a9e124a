import { expect, onTestFinished } from 'vitest';
import { testsOf } from '../support/placements.js';
import { range, sleep } from '../support/scenario.mjs';
import scenarios from './start.mjs';

const { everywhere, onThreads } = testsOf(scenarios);

everywhere('start resolves when every task is open, and no spout is asked before', async ({ prepare }) => {
  const run = prepare('slow');
  const started = run.start();
  await run.noted('opening');
  expect(await Promise.race([started, sleep(50, 'still opening')])).toBe('still opening');
  expect(run.notes).toHaveLength(1);
  run.open('gate');
  await (await started).app.done;
  expect(run.values('got')).toEqual([0, 1, 2]);
});

everywhere("a spout's open may emit, and await ready", async ({ complete }) => {
  const run = await complete('eager');
  expect(run.values('got')).toEqual(range(100));
  expect(run.values('ack')).toEqual(range(100));
});

const BAD_OPENS = {
  throws: ['FATAL', /"bad" \(task 2\) failed in open: no database/],
  rejects: ['FATAL', /"bad" \(task 2\) failed in open: no database/],
  'returns nothing': ['INVALID_TOPOLOGY', /"bad".*execute or executeBatch.*undefined/],
  'returns both ways to execute': ['INVALID_TOPOLOGY', /"bad".*either execute or executeBatch/],
  'returns a tick with no tickMs': ['INVALID_TOPOLOGY', /"bad".*Add tickMs/],
};
for (const [way, [code, pattern]] of Object.entries(BAD_OPENS)) {
  everywhere(`start rejects when an open ${way}, and closes the tasks that did open`, async ({ failing }) => {
    const run = await failing('badOpen', { params: { way } });
    expect(run.app).toBeUndefined();
    expect(run.error).toMatchObject({ code, message: expect.stringMatching(pattern) });
    expect(run.story('source')).toEqual(['close']);
  });
}

everywhere('a task that is still opening when another fails is closed all the same', async ({ failing }) => {
  const run = await failing('halfOpen');
  expect(run.story('slow')).toEqual(['close']);
});

onThreads(2, 'a bad graph or option is refused before any thread starts', async ({ complete, failing }) => {
  const started = [];
  const count = (worker) => started.push(worker);
  process.on('worker', count);
  onTestFinished(() => process.off('worker', count));
  const refusals = [
    [{ params: { field: 'm' } }, 'INVALID_TOPOLOGY', /"sink".*"m"/],
    [{ params: { secondKey: 'string' } }, 'INVALID_TOPOLOGY', /"sink".*never be equal/],
    [{ parallelism: { snik: 2 } }, 'INVALID_OPTION', /"snik".*"sink"/],
    [{ parallelism: { source: 2 } }, 'INVALID_OPTION', /"source".*fixedParallelism/],
    [{ ringBytes: 100 }, 'INVALID_OPTION', /ringBytes/],
    [{ params: { callback() {} } }, 'INVALID_OPTION', /params/],
  ];
  for (const [options, code, pattern] of refusals) {
    expect((await failing('miswired', options)).error).toMatchObject({ code, message: expect.stringMatching(pattern) });
  }
  await sleep(0);
  expect(started).toHaveLength(0);
  await complete('miswired');
  expect(started).toHaveLength(2);
});

onThreads(1, 'a graph that differs between threads is refused', async ({ failing }) => {
  const { error } = await failing('changing');
  expect(error).toMatchObject({
    code: 'INVALID_TOPOLOGY',
    message: expect.stringMatching(/differ.*source of.*params/),
  });
});
