import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import arrivals from './arrivals.mjs';

const { everywhere } = testsOf(arrivals);
const grow = (run, sink = 3) => run.app.rebalance({ parallelism: { sink } });

/** Begins a change, and has it called off once the source has noted `event` in its second life. */
async function growInVain(run, event) {
  const refusal = rejectionOf(grow(run));
  await run.noted(event, 2);
  run.open('fail');
  expect(await refusal).toMatchObject({ code: 'FAILED', message: expect.stringContaining('No source') });
}

for (const isCustom of [false, true]) {
  const way = isCustom ? 'customGrouping' : 'emitDirect';
  everywhere(`a new task can send to new receivers by ${way} as it opens`, async ({ launch }) => {
    const run = await launch('greeting', { params: { isCustom } });
    await grow(run);
    await run.noted('ack', 4);
    expect(sorted(run.values('ack'))).toEqual([0, 0, 1, 2]);
  });
}

everywhere('if the change is undone, the old receivers get those tuples and their replays', async ({ launch }) => {
  const run = await launch('greeting', { params: { isUndone: true } });
  await growInVain(run, 'greeted');
  await run.noted('ack', 5);
  expect(sorted(run.values('ack'))).toEqual([0, 0, 0, 1, 2]);
});

everywhere('a new spout does not wait for room as it opens, and what it rejects there counts', async ({ launch }) => {
  const run = await launch('polite');
  await grow(run);
  await run.until(async () => (await run.counts('source')).acked === 6);
  expect(await run.counts('source')).toMatchObject({ emitted: 6, failed: 2 });
});

for (const error of [undefined, 'No more']) {
  everywhere(`out.end(${error}) of a spout that then fails to open ends nothing`, async ({ launch }) => {
    const run = await launch('ending', { params: { error, throws: true } });
    expect((await rejectionOf(grow(run))).code).toBe('FAILED');
    await grow(run);
    run.open('go on');
    await run.noted('ack');
    expect(run.values('ack')).toEqual([4]);
  });
}

everywhere('a new spout that ends as it opens ends the run', async ({ launch }) => {
  const run = await launch('ending');
  await grow(run);
  await expect(run.app.done).resolves.toBeUndefined();
});

everywhere('one that is still opening is aborted, and its checkpoint does not count', async ({ launch }) => {
  const run = await launch('late', { params: { isUndone: true } });
  await growInVain(run, 'opening');
  await run.until(() => run.warnings.some((warning) => warning.includes('to no effect')));
  run.open('late');
  await run.until(() => run.values('closed').includes(2));
  await grow(run);
  await run.noted('opening', 4);
  expect(run.values('opening').map(({ restored }) => restored)).toEqual([0, 1, 1, 3]);
  const story = run.notes.filter(({ event }) => event === 'opening' || event === 'aborted');
  const placeOf = (event, life) =>
    story.findIndex((note) => note.event === event && (note.value.life ?? note.value) === life);
  expect(placeOf('aborted', 2)).toBeLessThan(placeOf('opening', 3));
});

everywhere('one that cannot hand its tuples back hears that they failed, and is started over', async ({ launch }) => {
  const run = await launch('ownIds', { params: { isUndone: true } });
  await growInVain(run, 'open');
  await run.noted('ack', 2);
  expect(run.values('open')).toEqual([0, 1, 1]);
  expect(run.values('fail')).toEqual([[2, true]]);
  expect(run.values('ack')).toEqual([
    [1, true],
    [3, true],
  ]);
});

everywhere('the timer of a bolt that was opened in vain gets only a warning', async ({ launch }) => {
  const run = await launch('bolts');
  expect((await rejectionOf(run.app.rebalance({ parallelism: { beat: 2, picky: 2 } }))).code).toBe('FAILED');
  await run.until(() => run.warnings.some((warning) => /"beat".*to no effect/.test(warning)));
  await run.app.stop();
});

everywhere("an id that was taken back does not pass on its task's untracked tuples", async ({ launch }) => {
  const run = await launch('bolts');
  expect((await rejectionOf(run.app.rebalance({ parallelism: { picky: 2 } }))).code).toBe('FAILED');
  await grow(run, 2);
  await run.noted('open', 3);
  run.open('die');
  await run.noted('open', 4);
  await run.app.stop();
});
