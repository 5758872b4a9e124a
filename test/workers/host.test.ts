// A host and its worker processes, seen from outside.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { start } from 'waterspout';
import { fixture, lastNumberIn, linesOf, node, project, ROOT, shell, waterspoutRun } from '../cli/processes.js';
import { isAlive } from '../support/resources.mjs';
import { finish, QUICK_HEARTBEAT, stage, until } from './launch.js';
import scenarios from './scenarios.mjs';

const TWO_WORKERS = ['--workers', 2, '--threads', 1];
const workersOf = (host) => Promise.all(['source', 'sink'].map((component) => host.noted('open', component)));

test('tasks run in processes of their own, which are gone when the run is over', async () => {
  const host = stage('pair', { count: 1000 }).run(TWO_WORKERS);
  await host.exits(0);
  const workers = await workersOf(host);
  expect(new Set([host.child.pid, ...workers]).size).toBe(3);
  expect(workers.filter(isAlive)).toEqual([]);
  host.expectAllAcked();
});

test.each([
  ['--input-type=module', '--eval'],
  ['--input-type', 'module', '--no-warnings', '-e'],
  ['--inspect-port=0', '-e'],
])('a host that was started as node %s %s has workers that do not run its script', async (...flags) => {
  const script = `
    Promise.all([import('waterspout'), import('./test/workers/scenarios.mjs')]).then(async ([{ start }, scenarios]) => {
      const params = { scenario: 'pair', count: 10, folder: '.' };
      await (await start(scenarios.default(params), { workers: 1, threads: 1, params })).done;
      console.log('done');
    });`;
  expect(await node([...flags, script], { cwd: ROOT }).ended).toMatchObject({ code: 0, stdout: 'done\n' });
});

test.each([
  ['is stuck in a bolt', () => {}],
  ['is stopped', (pid) => process.kill(pid, 'SIGSTOP')],
])('no worker outlives a host that gets SIGKILL, even one that %s', async (_, prepare) => {
  const host = stage('stuck').run(TWO_WORKERS);
  prepare(await host.noted('stuck', 'sink'));
  const workers = await workersOf(host);
  host.child.kill('SIGKILL');
  await until(() => !workers.some(isAlive));
});

test("a stop's deadline ends a stuck worker, and names its task", async () => {
  const host = stage('stuck').run([...TWO_WORKERS, '--stop-timeout-ms', 500]);
  const stuck = await host.noted('stuck', 'sink');
  host.child.kill('SIGTERM');
  expect(await host.exits(1)).toMatch(/did not stop within 500 ms.*sink/s);
  expect(isAlive(stuck)).toBe(false);
});

test('Ctrl-C, which reaches the workers too, drains the run', async () => {
  const host = stage('pair').run(TWO_WORKERS);
  await host.flows();
  host.signalGroup('SIGINT');
  await host.exits(130);
  expect(host.values('finish', 'sink')).toEqual(host.values('open', 'sink'));
  expect(host.warnings()).toEqual([]);
  host.expectAllAcked();
});

test('a run that was suspended whole for longer than the heartbeat limit, as by Ctrl-Z, goes on', async () => {
  const staged = stage('pair', { restartable: false });
  const host = staged.run([...TWO_WORKERS, ...QUICK_HEARTBEAT]);
  await host.flows();
  host.signalGroup('SIGSTOP');
  await sleep(2000);
  host.signalGroup('SIGCONT');
  await host.flows();
  await finish(staged, host);
  host.expectAllAcked();
});

test('a million lines from two workers wait for a stalled reader, then arrive whole', async () => {
  const note = project({})('reached');
  const host = waterspoutRun(fixture('flood.mjs'), 500_000, note, ...TWO_WORKERS);
  host.child.stdout.pause();
  await until(() => existsSync(`${note}0`) && existsSync(`${note}1`));
  await sleep(500);
  for (const task of [0, 1]) expect(lastNumberIn(note + task)).toBeLessThan(100_000);

  host.child.stdout.resume();
  const { code, stdout } = await host.ended;
  const seen = [0, 0];
  const misplaced = linesOf(stdout).find((line) => line !== `task ${line[5]} línea ${seen[line[5]]++}`);
  expect({ code, misplaced, seen }).toEqual({ code: 0, misplaced: undefined, seen: [500_000, 500_000] });
});

test('| head ends a run with workers quietly', async () => {
  const ended = await shell('run "$1" print --workers 2 | head -n 2', fixture('endless.mjs'));
  expect(ended).toMatchObject({ code: 0, stdout: 'result 0\nresult 1\n' });
  // The drain has one second, which a busy machine can use up.
  expect(ended.stderr).toMatch(/^running\n(closed\n)?$/);
});

test.each(['cat "$2" | run "$1" - --workers 2', 'run "$1" - --workers 2 < "$2"'])(
  'workers read each line of standard input once: %s',
  async (script) => {
    const path = project({ 'input.txt': 'one two two\n'.repeat(50_000) });
    const { code, stdout } = await shell(script, join(ROOT, 'examples/word-count.ts'), path('input.txt'));
    expect({ code, lines: linesOf(stdout).sort() }).toEqual({ code: 0, lines: ['100000\ttwo', '50000\tone'] });
  },
);

test('a param that can cross threads and not processes is named', async () => {
  const params = { scenario: 'pair', folder: '.', counts: new SharedArrayBuffer(4) };
  await expect(start(scenarios(params), { workers: 1, params })).rejects.toThrow(
    /params has "counts".*another process/,
  );
});
