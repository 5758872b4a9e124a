import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import ticks from './ticks.mjs';

const { everywhere } = testsOf(ticks);

everywhere('ticks come at multiples of tickMs, overlap no execute, and do not pile up', async ({ launch }) => {
  const run = await launch('busy');
  await run.noted('tick', 5);
  const seen = run.values('tick');
  for (const [index, { dueMs, atMs }] of seen.entries()) {
    expect(dueMs % 20).toBe(0);
    expect(atMs).toBeGreaterThanOrEqual(dueMs);
    if (index > 0) expect(dueMs).toBeGreaterThan(seen[index - 1].atMs + 40);
  }
  expect(run.values('overlap')).toEqual([]);
  await run.until(async () => (await run.counts('ticker')).acked > 16);
});

everywhere('a bolt that is backed up still ticks, and must say what an emit is anchored to', async ({ launch }) => {
  const run = await launch('backedUp');
  await run.noted('tick', 3);
  expect(run.values('tick')[0].message).toMatch(/"ticker".*anchor to, or null/);
});

everywhere("onFailure takes a tick's failure, and the ticks go on", async ({ launch }) => {
  const failures = [];
  const run = await launch('throwing', { onFailure: (failure) => failures.push(failure) });
  await run.until(() => failures.length >= 2);
  await run.app.stop();
  expect(failures[1]).toEqual({ kind: 'error', component: 'ticker', message: 'bad tick', attempt: 1 });
});

const WINDOWS = {
  'one after another': {},
  'again for what a last tick fails': { flaky: true },
  'also with what a bolt upstream held and passed on later': { delayed: true },
  'also with the replays of that': { delayed: true, flaky: true },
};
for (const [title, params] of Object.entries(WINDOWS)) {
  everywhere(`the end of input flushes windows, ${title}`, async ({ launch }) => {
    const run = await launch('windows', { params });
    await run.noted('ack', 100);
    await run.app.done;
    expect(run.values('got').reduce((sum, n) => sum + n)).toBe(4950);
  });
}

everywhere('ticks that always emit do not keep a run from ending', async ({ complete }) => {
  const run = await complete('chatty');
  expect((await run.counts('slow')).acked).toBe((await run.counts('second')).emitted);
});
