import { once } from 'node:events';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { raise, range, sleep } from '../support/scenario.mjs';
import { tuplesTo } from './outcomes.js';
import build, { IN, OUT } from './scenarios.mjs';

const { everywhere } = testsOf(build);

function* endless() {
  for (let n = 0; ; n++) yield { n };
}

everywhere('what is written comes out in order, and the readable ends with the run', async ({ launch }) => {
  const run = await launch('piped');
  const read = run.app.readable(OUT).toArray();
  await pipeline(tuplesTo(10_000), run.app.writable(IN));
  expect(await run.counts('in')).toMatchObject({ acked: 10_000 });
  await run.app.send(IN, { n: 10_000 });
  await run.app.stop();
  expect(await read).toEqual(tuplesTo(10_001));
});

everywhere('a readable that is not read holds the writable back', async ({ launch }) => {
  const run = await launch('piped', { maxSpoutPending: 100, params: { input: { maxQueued: 0 } } });
  const readable = run.app.readable(OUT).on('error', () => {});
  Readable.from(endless()).pipe(run.app.writable(IN).on('error', () => {}));
  expect(await run.plateau('in', 'emitted')).toBeLessThanOrEqual(100 + 256);
  readable.resume();
  await run.until(async () => (await run.counts('in')).acked > 1000);
});

everywhere('a reader that leaves early leaves the rest for the next', async ({ launch }) => {
  const { app } = await launch('produced', { params: { count: 3000 } });
  const read = [];
  for (const until of [1, 2, 700]) {
    for await (const tuple of app.readable(OUT)) if (read.push(tuple) === until) break;
  }
  for await (const tuple of app.readable(OUT)) read.push(tuple);
  expect(read).toEqual(tuplesTo(3000));
});

everywhere('what a reader leaves unread is not dropped in silence', async ({ launch }) => {
  const { app } = await launch('piped');
  const readable = app.readable(OUT);
  await app.send(IN, { n: 1 });
  readable.destroy();
  expect((await rejectionOf(app.stop())).message).toMatch(/has tuples and no listener/);
});

everywhere('what a reader leaves unread after the run has ended is still there', async ({ launch }) => {
  const { app } = await launch('produced', { params: { count: 10 } });
  const first = app.readable(OUT);
  await app.done;
  expect(await first.take(3).toArray()).toEqual(tuplesTo(3));
  expect(await app.readable(OUT).toArray()).toEqual(tuplesTo(10).slice(3));
  expect(await app.readable(OUT).toArray()).toEqual([]);
});

everywhere('a readable fails with the run', async ({ launch }) => {
  const { app } = await launch('piped');
  const read = rejectionOf(app.readable(OUT).toArray());
  app.offer(IN, { n: -1 });
  expect(await read).toBe(await rejectionOf(app.done));
});

everywhere('a writable fails with its first bad tuple, and the run goes on', async ({ launch }) => {
  const { app } = await launch('piped');
  app.subscribe(OUT, () => {});
  const write = (tuple) => rejectionOf(pipeline([{ n: 1 }, tuple], app.writable(IN)));
  expect(await write({ n: -1 })).toMatchObject({ code: 'FAILED', failure: { message: 'negative' } });
  expect(await write({ n: 'one' })).toMatchObject({ code: 'INVALID_TUPLE' });
  await app.stop();
});

everywhere('a stop fails a writable that is still being written, and drains what it took', async ({ launch }) => {
  const run = await launch('piped', { maxSpoutPending: 10 });
  const heard = [];
  run.app.subscribe(OUT, ({ n }) => heard.push(n));
  const written = rejectionOf(pipeline(endless(), run.app.writable(IN)));
  await run.until(() => heard.length > 100);
  await run.app.stop();
  expect(await written).toMatchObject({ code: 'STOPPED' });
  expect(heard).toEqual(range((await run.counts('in')).emitted));
});

everywhere('an endless source leaves the event loop its turns', async ({ launch }) => {
  const run = await launch('piped');
  run.app.subscribe(OUT, () => {});
  const writable = run.app.writable(IN);
  let isStarved = false;
  function* source() {
    for (let n = 0; n < 500_000; n++) yield { n };
    isStarved = true;
  }
  const written = pipeline(source(), writable).catch(() => {});
  await new Promise(setImmediate);
  expect(isStarved).toBe(false);
  writable.destroy();
  await written;
});

everywhere('a writable that is destroyed withdraws the tuple that it had waiting', async ({ launch }) => {
  const run = await launch('piped');
  await run.app.deactivate();
  const writable = run.app.writable(IN);
  writable.write({ n: 1 });
  await once(writable.destroy(), 'close');
  await run.app.stop();
  expect(await run.counts('in')).toMatchObject({ emitted: 0 });
});

everywhere('a writable that is destroyed answers the writes that were waiting', async ({ launch }) => {
  const { app } = await launch('piped');
  await app.deactivate();
  const writable = app.writable(IN);
  const answers = tuplesTo(2).map((tuple) => new Promise((resolve) => writable.write(tuple, resolve)));
  writable.destroy();
  expect(await Promise.all(answers)).toMatchObject(Array(2).fill({ code: 'STOPPED' }));
});

everywhere('a stop waits for a listener to be given what a readable left unread', async ({ launch }) => {
  const { app } = await launch('piped');
  const readable = app.readable(OUT);
  await Promise.all(tuplesTo(50).map((tuple) => app.send(IN, tuple)));
  readable.destroy();
  const heard = [];
  app.subscribe(OUT, (tuple) => sleep(5).then(() => heard.push(tuple)));
  await app.stop();
  expect(heard).toEqual(tuplesTo(50));
});

everywhere("a slow listener sets the pace, whatever another's throw does", async ({ launch }) => {
  const { app } = await launch('piped');
  const story = [];
  app.subscribe(OUT, () => raise('Not for me'));
  app.subscribe(OUT, ({ n }) => story.push(n) && sleep(20).then(() => story.push(n)));
  await Promise.all(tuplesTo(3).map((tuple) => rejectionOf(app.send(IN, tuple))));
  expect(story).toEqual([0, 0, 1, 1, 2, 2]);
});

everywhere('a readable fails with the run, after the tuples that it has acked', async ({ launch }) => {
  const { app } = await launch('piped');
  const readable = app.readable(OUT);
  await Promise.all(tuplesTo(50).map((tuple) => app.send(IN, tuple)));
  app.subscribe(OUT, () => raise('Fatal, since it is untracked'));
  app.offer(IN, { n: 50 });
  const failure = await rejectionOf(app.done);
  const read = [];
  expect(await rejectionOf(readable.forEach((tuple) => void read.push(tuple)))).toBe(failure);
  expect(read).toEqual(tuplesTo(51));
});
