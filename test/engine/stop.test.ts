import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { range, sleep } from '../support/scenario.mjs';
import stop from './stop.mjs';

const { everywhere } = testsOf(stop);

everywhere('stop flushes what is held for a tick, acks it, and finishes and closes once', async ({ launch }) => {
  const run = await launch('flushing');
  await run.until(async () => (await run.counts('store')).executed === 5000);
  await Promise.all([run.app.stop(), run.app.stop(), run.app.done]);
  expect(await run.counts('source')).toMatchObject({ emitted: 5000, acked: 5000, failed: 0 });
  expect(run.story('source')).toEqual(['activate', 'deactivate', 'close']);
  expect(run.story('store')).toEqual(['finish', 'finish', 'close', 'close']);
  await run.app[Symbol.asyncDispose]();
  await expect(run.app.activate()).rejects.toMatchObject({ code: 'STOPPED' });
});

everywhere('a loop within one nextTuple pauses, goes on, and does not hold up a stop', async ({ launch }) => {
  const run = await launch('looping');
  await run.until(async () => (await run.counts('source')).acked > 0);
  await run.app.deactivate();
  const { emitted } = await run.counts('source');
  await run.until(async () => (await run.counts('source')).acked === emitted);
  expect((await run.counts('source')).emitted).toBe(emitted);
  await run.app.activate();
  await run.until(async () => (await run.counts('source')).emitted > emitted);
  await run.app.stop();
  const counts = await run.counts('source');
  expect(counts).toMatchObject({ acked: counts.emitted, failed: 0 });
});

everywhere('deactivate pauses the spouts until activate, and stop loses no untracked tuple', async ({ launch }) => {
  const run = await launch('endless');
  await run.app.deactivate();
  await run.app.deactivate();
  const { emitted } = await run.counts('source');
  await run.until(async () => (await run.counts('work')).executed === emitted);
  await sleep(50);
  expect((await run.counts('source')).emitted).toBe(emitted);
  await run.app.activate();
  await run.until(async () => (await run.counts('source')).emitted > emitted + 10_000);
  await expect(run.app.stop({ timeoutMs: -1 })).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  await expect(run.app.stop({ timeout: 5 })).rejects.toThrow('timeoutMs');
  await run.app.stop({ timeoutMs: Infinity });
  expect((await run.counts('work')).executed).toBe((await run.counts('source')).emitted);
  expect(run.story('source')).toEqual(['activate', 'deactivate', 'activate', 'deactivate']);
});

everywhere('acks go on while nextTuple is pending, and stop does not wait for it', async ({ launch }) => {
  const run = await launch('waiting', { maxSpoutPending: 10 });
  await run.noted('waiting');
  run.open('gate');
  await run.noted('ack');
  await run.app.stop();
  expect(run.story('source')).toEqual(['waiting', 'ack', 'emit']);
  expect(run.values('emit')).toMatchObject([{ code: 'STOPPED' }]);
});

everywhere('all that a pushed spout got to emit is handled, and then emit throws STOPPED', async ({ launch }) => {
  const run = await launch('pushed');
  await run.noted('ack', 20);
  await run.app.stop();
  const taken = range(1 + run.values('push').filter((error) => error === null).length);
  expect(run.values('got')).toEqual(taken);
  expect(run.values('ack')).toEqual(taken);
  expect(run.story('sink').at(-1)).toBe('finish');
  expect(run.values('last push')).toMatchObject([{ code: 'STOPPED' }]);
});

everywhere('an idle spout is seldom asked, a paused one never, and the next tuple is handled', async ({ launch }) => {
  const run = await launch('idle');
  const pollsWithin = async (durationMs) => {
    const polls = async () => (await run.app.metrics()).counters[0].value;
    const [before, startedAt] = [await polls(), Date.now()];
    await sleep(durationMs);
    return { polls: (await polls()) - before, elapsedMs: Date.now() - startedAt };
  };
  await run.until(async () => (await run.app.metrics()).counters[0]?.value > 0);
  await sleep(400);
  const { polls, elapsedMs } = await pollsWithin(200);
  expect(polls).toBeLessThan(elapsedMs / 5);
  await run.app.deactivate();
  expect((await pollsWithin(100)).polls).toBe(0);
  run.open('push');
  await run.noted('ack');
});

everywhere('at its deadline stop names what was left, and each tuple still gets its outcome', async ({ launch }) => {
  const run = await launch('hung');
  await run.until(async () => (await run.counts('source')).emitted === 3);
  const error = await rejectionOf(run.app.stop({ timeoutMs: 2500 }));
  expect(error.code).toBe('TIMEOUT');
  expect(error.message).toMatch(/"source".*3 tuples pending.*\n.*"hung".*1 input.*2 tuples queued/);
  await expect(run.app.done).rejects.toBe(error);
  await run.noted('fail', 3);
  expect(run.story('hung')).toEqual(['close']);
});

everywhere('stop keeps its deadline against an endless loop and an endless close', async ({ launch }) => {
  const run = await launch('endlessLoop');
  await run.noted('spinning');
  const { code, message } = await rejectionOf(run.app.stop({ timeoutMs: 1000 }));
  expect(code).toBe('TIMEOUT');
  expect(message).toMatch(/"spinner".*in a call that had not returned/);
  expect(message).toMatch(/"lingerer".*close/);
});

everywhere('a sender that awaits ready is released when its receiver dies', async ({ launch }) => {
  const run = await launch('abandoned');
  await run.plateau('source', 'emitted');
  run.open('die');
  await expect(run.app.done).rejects.toThrow(/"mortal".*exit code 3/);
  await expect(run.app.stop()).rejects.toMatchObject({ code: 'FATAL' });
  expect(run.values('released')).toEqual(['STOPPED']);
});
