import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { isAlive } from '../support/resources.mjs';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import { everywhere, logged, noted, onThreads } from './children.js';

const misbehaving = (code, { always, ...options } = {}, spout = {}) => ({
  params: { name: 'misbehave', count: 6, spout, options: { conf: { code, always }, ...options } },
});

onThreads(1, 'of a busy, a late and a hung child, only the hung one is restarted', async ({ complete }) => {
  const run = await complete('threeChildren');
  const { counters } = await run.app.metrics();
  expect(counters).toMatchObject([{ component: 'hung', name: 'child_restarts', value: 1 }]);
  expect(run.values('fail')).toMatchObject([{ id: 3, component: 'hung', message: expect.stringContaining('hung') }]);
  expect(run.values('ack')).toHaveLength(80 + 2 + 3);
  expect(noted(run, 'pids').flat().map(isAlive)).toEqual([false, false]);
});

onThreads(
  1,
  'a megabyte of standard error for each tuple blocks nothing, and is not all kept',
  async ({ complete }) => {
    const before = process.memoryUsage.rss();
    const run = await complete('through', { params: { name: 'flood', count: 400 } });
    expect(run.values('got')).toHaveLength(4000);
    // Not `maxRSS`, which begins at the size of the process that started this one.
    const peakKib = Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
    expect(peakKib * 1024 - before).toBeLessThan(250e6);
    const shown = run.notes
      .filter(({ stream }) => stream === 'stderr')
      .reduce((sum, { event }) => sum + event.length, 0);
    expect(shown).toBeGreaterThan(0);
    expect(shown).toBeLessThan(3e6);
    expect(logged(run, 'warn')[0].event).toMatch(/^\d+ more characters that the child printed are left out/);
  },
);

onThreads(1, 'a child that reads ahead while it waits for task ids gets a bounded backlog', async ({ complete }) => {
  const run = await complete('through', { params: { name: 'measure_backlog', count: 5000, isUntracked: true } });
  expect(run.values('got')).toHaveLength(5000);
  expect(noted(run, 'backlog').at(-1)).toBeLessThan(1100);
});

onThreads(1, 'untracked tuples that a child never settles do not pile up', async ({ failing }) => {
  const params = { name: 'forget_odd', count: Infinity, isUntracked: true, options: { maxUnsettled: 3000 } };
  const { error } = await failing('through', { params });
  expect(error.message).toMatch(/failed on { n: 1 }: its child has more than maxUnsettled \(3000\) tuples/);
});

onThreads(1, 'a child is not read while downstream is stuck, nor taken for dead', async ({ launch }) => {
  const run = await launch('blocked');
  expect(await run.plateau('child', 'emitted')).toBeLessThan(1000);
  await sleep(2500);
  expect(noted(run, 'done')).toEqual([]);
  run.open('go');
  await run.app.done;
  expect(await run.counts('stuck')).toMatchObject({ acked: 2000 });
});

everywhere('stray prints are logged, and no process outlives the run', async ({ complete }) => {
  const run = await complete('through', { params: { name: 'chatty', count: 2 } });
  expect(run.values('got')).toEqual([0, 1]);
  const texts = ['loading the model', 'a line of its own [0]\n{"half":', 'a line of its own [1]\n{"half":'];
  expect(logged(run, 'warn')).toMatchObject(
    texts.map((text) => ({ component: 'child', event: `The child printed outside the protocol: ${text}` })),
  );
  await vi.waitFor(() => expect(noted(run, 'pids')[0].map(isAlive)).toEqual([false, false]), 5000);
});

onThreads(1, 'a busy child does not outlive a thread that is terminated', async ({ launch }) => {
  const run = await launch('spinning');
  await run.until(() => run.values('spins').length === 1);
  await expect(run.app.stop({ timeoutMs: 100 })).rejects.toMatchObject({ code: 'TIMEOUT' });
  await vi.waitFor(() => expect(isAlive(run.values('spins')[0])).toBe(false), 5000);
});

everywhere('a restartable child is replaced, and what it had is replayed', async ({ complete }) => {
  const retry = { attempts: 3, backoffMs: 0 };
  const run = await complete('through', misbehaving('os._exit(3)', { restartable: true }, { retry }));
  expect(sorted(run.values('ack'))).toEqual(range(6));
  expect(logged(run, 'warn')[0].event).toMatch(/Restarting, because its child .* exited with code 3/);
});

for (const ending of ['time.sleep(600)', 'os._exit(1)']) {
  onThreads(1, `emits are made, though ${ending} follows`, async ({ launch }) => {
    const run = await launch('through', misbehaving(`emit([7]); emit([8]); ${ending}`, { restartable: true }));
    await run.until(() => run.values('got').length === 2);
    expect(run.values('got')).toEqual([7, 8]);
    await run.app.stop({ timeoutMs: 1 }).catch(() => {});
  });
}

for (const [code, message] of [
  ['emit([1]); emit([1, 2]); time.sleep(600)', /it emitted \[ 1, 2 \] on a stream/],
  ['1 / 0', /bolt "child" .* exited with code 1. It last said:\n.*ZeroDivisionError.*make the component restartable/s],
  ['ack(each)', /broke the protocol: it acked the tuple '4', which it was never sent or has settled already/],
  ['emit([1, 2])', /it emitted \[ 1, 2 \] on a stream with the fields \[ 'n' \]/],
  ['emit([1], stream="other")', /it emitted on 'other', which is not among its streams/],
  ['emit([1], task=3)', /no subscriber with directGrouping/],
  ['print(\'{"command": "emit", "tuple": [oops]}\\nend\')', /this is not valid JSON: .*oops/],
]) {
  onThreads(1, `otherwise ${code} ends the run, even with onFailure`, async ({ failing }) => {
    const { error } = await failing('through', { ...misbehaving(code), onFailure() {} });
    expect(error).toMatchObject({ code: 'FATAL', message: expect.stringMatching(message) });
  });
}

onThreads(1, 'a program that does not exist fails the start', async ({ failing }) => {
  const { error } = await failing('through', misbehaving('', { command: ['no such; program'], restartable: true }));
  expect(error.message).toMatch(/bolt "child" .* failed in open: .*could not be started in .*children: .*ENOENT/);
});

onThreads(1, 'a child that never answers fails the start', async ({ failing }) => {
  const { error } = await failing('through', misbehaving('', { command: ['sleep', '600'], startTimeoutMs: 100 }));
  expect(error.message).toMatch(/did not answer within startTimeoutMs/);
});

onThreads(1, 'a child that never gets anything done is given up', async ({ failing }) => {
  const retry = { attempts: 1000, backoffMs: 0 };
  const { error } = await failing(
    'through',
    misbehaving('os._exit(1)', { always: true, restartable: true }, { retry }),
  );
  expect(error.message).toMatch(/restarted 10 times in a row/);
});

onThreads(1, "a spout's successor is activated, and hears only of its own tuples", async ({ launch }) => {
  const run = await launch('dyingSpout');
  await run.until(async () => (await run.counts('source')).emitted === 4);
  run.open('go');
  await run.app.stop();
  expect(noted(run, 'activate')).toHaveLength(2);
  expect(sorted(noted(run, 'ack'))).toEqual([0, 1]);
  expect(logged(run, 'warn').map(({ event }) => event)).toEqual([
    expect.stringContaining('out of luck'),
    expect.stringContaining('had 2 tuples pending'),
  ]);
});
