import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { node } from '../cli/processes.js';
import { placements, testsOf } from '../support/placements.js';
import { block, isOpen, range } from '../support/scenario.mjs';
import { outcomeOf, tallyOf } from './outcomes.js';
import build, { ASK, IN } from './scenarios.mjs';

const { everywhere, onThreads } = testsOf(build);
const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

everywhere('await using drains what was accepted, even while paused, and then refuses more', async ({ launch }) => {
  const run = await launch('echo');
  let accepted = Promise.resolve({});
  {
    await using app = run.app;
    await app.deactivate();
    accepted = tallyOf(range(1000).map((n) => (n % 2 ? app.send(IN, { n }) : app.call(ASK, { n }))));
  }
  expect(await run.counts('work')).toMatchObject({ acked: 1000 });
  expect(await accepted).toEqual({ done: 1000 });
  expect(await tallyOf([run.app.send(IN, { n: 1 }), run.app.call(ASK, { n: 1 })])).toEqual({ STOPPED: 2 });
  expect(() => run.app.offer(IN, { n: 1 })).toThrow(expect.objectContaining({ code: 'STOPPED' }));
});

everywhere('several apps in one process are apart', async ({ launch }) => {
  const apps = (await Promise.all([launch('echo'), launch('echo')])).map(({ app }) => app);
  const replies = await Promise.all(range(200).map((n) => apps[n % 2].call(ASK, { n })));
  expect(replies).toEqual(range(200).map((n) => [{ n }]));
  await apps[0].stop();
  expect(await Promise.all(apps.map((app) => outcomeOf(app.call(ASK, { n: 1 }))))).toEqual(['STOPPED', 'done']);
});

everywhere('a pino logger fits', async ({ launch }) => {
  const entries = [];
  const logger = pino({ base: null }, { write: (line) => entries.push(JSON.parse(line)) });
  const { app } = await launch('flaky', { logger });
  await app.call(ASK, { n: 5 });
  await app.stop();
  expect(entries).toContainEqual(expect.objectContaining({ level: 30, msg: 'got', component: 'work', value: 5 }));
});

test.for(placements)('a worker thread can be the host, $name', async ({ options }) => {
  const host = new Worker(fixture('thread-host.mjs'), { workerData: options });
  expect(await Promise.all([once(host, 'message'), once(host, 'exit')])).toEqual([[[{ n: 42 }]], [0]]);
});

test.for(placements)('it prints nothing, handles no signal and lets the process end, $name', async ({ options }) => {
  const { ended } = node([fixture('quiet-host.mjs'), JSON.stringify(options)]);
  expect(await ended).toEqual({ code: 0, signal: null, stdout: '', stderr: '' });
});

test.for(placements)('file I/O and timers go on under a flood, with one pool thread, $name', async ({ options }) => {
  const env = { ...process.env, UV_THREADPOOL_SIZE: '1' };
  const { ended } = node([fixture('flooded-host.mjs'), JSON.stringify(options)], { env });
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test.for(placements)('expired calls leave nothing behind, $name', async ({ options }) => {
  const { ended } = node(['--expose-gc', fixture('expiring-host.mjs'), JSON.stringify(options)]);
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test('a readable that has been destroyed is not kept', async () => {
  const { ended } = node(['--expose-gc', fixture('rereading-host.mjs'), JSON.stringify({ threads: 0 })]);
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

onThreads(1, 'a lone call is under way while the host goes on with its own work', async ({ launch }) => {
  const run = await launch('marking');
  const answer = run.app.call(ASK, { n: 1 });
  const hasRun = () => isOpen({ params: run }, 'executed');
  for (let polls = 0; polls < 5000 && !hasRun(); polls++) block(2);
  expect(hasRun()).toBe(true);
  expect(await answer).toEqual([]);
});

test('a typed host compiles, and each mistake in it is a compile error', () => {
  const { status, stdout } = spawnSync('npx', ['--no', '--', 'tsc', '--project', fixture('')], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
