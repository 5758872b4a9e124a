import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { raise, range, sleep } from '../support/scenario.mjs';
import { outcomeOf, tuplesTo } from './outcomes.js';
import build, { IN, OUT } from './scenarios.mjs';

const { everywhere } = testsOf(build);
const noListener = { code: 'FATAL', message: expect.stringMatching(/"out" has tuples and no listener/) };

everywhere('tuples stay pending until there is a listener, and again after it leaves', async ({ launch }) => {
  const run = await launch('piped');
  for (const n of range(2)) {
    const sent = outcomeOf(run.app.send(IN, { n }));
    await run.until(async () => (await run.counts('out')).executed === n + 1);
    expect(await run.counts('in')).toMatchObject({ acked: n });
    const heard = [];
    const leave = run.app.subscribe(OUT, (tuple) => heard.push(tuple));
    expect(await sent).toBe('done');
    expect(heard).toEqual([{ n }]);
    leave();
  }
  await run.app.stop();
});

everywhere('a listener acts as execute: it is awaited, and what it throws fails the tuple', async ({ launch }) => {
  const { app } = await launch('piped');
  const story = [];
  app.subscribe(OUT, async ({ n }) => {
    story.push(`begin ${n}`);
    await sleep(2);
    story.push(`end ${n}`);
    if (n === 1) raise('refused');
  });
  const [failed] = await Promise.all([rejectionOf(app.send(IN, { n: 1 })), app.send(IN, { n: 2 })]);
  expect(failed).toMatchObject({ code: 'FAILED', failure: { component: 'out', message: 'refused' } });
  expect(story).toEqual(['begin 1', 'end 1', 'begin 2', 'end 2']);
});

everywhere('every listener gets every tuple, even one that another refuses', async ({ launch }) => {
  const { app } = await launch('piped');
  const heard = [];
  app.subscribe(OUT, async () => raise('later'));
  app.subscribe(OUT, () => raise('at once'));
  app.subscribe(OUT, (tuple) => heard.push(tuple));
  expect(await outcomeOf(app.send(IN, { n: 1 }))).toBe('FAILED');
  expect(heard).toEqual([{ n: 1 }]);
});

everywhere('a listener may send', async ({ launch }) => {
  const run = await launch('piped');
  const heard = [];
  run.app.subscribe(OUT, ({ n }) => void (heard.push(n) < 100 && run.app.offer(IN, { n: n + 1 })));
  await run.app.send(IN, { n: 0 });
  await run.until(() => heard.length === 100);
  expect(heard).toEqual(range(100));
});

everywhere('a listener that comes just after start misses nothing', async ({ launch }) => {
  const { app } = await launch('produced', { params: { count: 1000 } });
  await sleep(20);
  const heard = [];
  app.subscribe(OUT, (tuple) => heard.push(tuple));
  await app.done;
  expect(heard).toEqual(tuplesTo(1000));
});

everywhere('tuples with no listener fail the run at the end of input', async ({ failing }) => {
  expect((await failing('produced', { params: { count: 1 } })).error).toMatchObject(noListener);
});

everywhere('and at a stop', async ({ launch }) => {
  const { app } = await launch('piped');
  const sent = outcomeOf(app.send(IN, { n: 1 }));
  expect(await rejectionOf(app.stop())).toMatchObject(noListener);
  expect(await sent).toBe('STOPPED');
});

everywhere('an output with no tuples needs no listener', async ({ complete }) => {
  const run = await complete('produced', { params: { count: 0 } });
  expect(await run.counts('out')).toMatchObject({ executed: 0 });
});
