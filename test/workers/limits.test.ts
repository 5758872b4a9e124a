// Against the machine's own cgroups, in whichever version it has, and only in children that the runs make.

import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { hierarchiesOf } from '../../src/base/cgroup-mounts.js';
import { Cgroups } from '../../src/supervisor/workers/cgroups.js';
import { isAlive } from '../support/resources.mjs';
import { finish, stage, until } from './launch.js';

const MEMORY_BYTES = 256 * 2 ** 20;
const LIMITED = ['--workers', 2, '--limits-cpus', 0.5, '--limits-memory-bytes', MEMORY_BYTES];

const obstacle = await Cgroups.open({ cpus: 0.5, memoryBytes: MEMORY_BYTES, heapBytes: null }).then(
  (cgroups) => cgroups.close().then(() => null),
  ({ message }) => message,
);

beforeEach(({ skip }) => skip(obstacle !== null, obstacle));

/** The process's cgroups for CPU and for memory. */
const cgroupsOf = (pid) =>
  ['cpu', 'memory'].map((controller) => {
    const [first] = hierarchiesOf(controller, `/proc/${pid}`).sort((one, other) => one.version - other.version);
    return first.directories[0];
  });

const read = (directory, ...names) => readFileSync(names.map((name) => join(directory, name)).find(existsSync), 'utf8');

test('each life of each worker is in cgroups of its own before the module loads, and they are removed', async () => {
  const staged = stage('confined');
  const host = staged.run(LIMITED);
  const all = cgroupsOf(await host.noted('open', 'source'));
  for (const life of [1, 2]) {
    const pid = await host.noted('open', 'sink', life);
    const [cpu, memory] = cgroupsOf(pid);
    all.push(cpu, memory);
    await host.said(new RegExp(`^info: cgroups .*${basename(memory)}`, 'm'));
    expect(read(cpu, 'cpu.max', 'cpu.cfs_quota_us')).toMatch(/^50000\b/);
    expect(Number(read(memory, 'memory.max', 'memory.limit_in_bytes'))).toBe(MEMORY_BYTES);
    expect(read(memory, 'memory.swap.max', 'memory.swappiness')).toBe('0\n');
    if (life === 1) process.kill(pid, 'SIGKILL');
  }
  await finish(staged, host);
  expect(host.warnings()).toEqual([expect.stringContaining('was ended by SIGKILL')]);
  expect(new Set(all.map((directory) => basename(directory))).size).toBe(3);
  expect(all.filter(existsSync)).toEqual([]);
});

test('a busy worker is throttled', async () => {
  const staged = stage('pair');
  const host = staged.run(['--workers', 1, '--limits-cpus', 0.3]);
  const [cpu] = cgroupsOf(await host.noted('open', 'sink'));
  await until(() => /^nr_throttled [1-9]/m.test(read(cpu, 'cpu.stat')));
  await finish(staged, host);
});

test('a worker past its memory is killed, named as such, and replaced', async () => {
  const host = stage('fillsMemory', { count: 1000 }).run(LIMITED);
  await host.exits(0);
  expect(host.warnings()).toEqual([expect.stringMatching(/Worker 1 .* ran out of memory.*memoryBytes is 268435456/)]);
  host.expectAllAcked();
});

test("the next run clears a killed host's cgroups, and its own tasks' processes end with their worker", async () => {
  const killed = stage('pair').run(LIMITED);
  const workers = [await killed.noted('open', 'source'), await killed.noted('open', 'sink')];
  const left = workers.flatMap(cgroupsOf);
  await killed.kill();
  await until(() => !workers.some(isAlive));

  const next = stage('startsChild', { count: 10 }).run(LIMITED);
  await next.exits(0);
  expect(left.filter(existsSync)).toEqual([]);
  expect(isAlive(await next.noted('child', 'sink'))).toBe(false);
});

test('where cgroups are read-only, start fails with the reason and the fix', async ({ skip }) => {
  skip(process.getuid() !== 0, 'Mounting takes root');
  const { directories } = hierarchiesOf('cpu').sort((one, other) => one.version - other.version)[0];
  const wrapper = ['unshare', '--mount', 'sh', '-c', 'mount -o remount,bind,ro "$0" && exec "$@"', directories.at(-1)];
  const host = stage('pair').run(LIMITED, { wrapper });
  expect(await host.exits(1)).toMatch(/limits\.cpus cannot be applied: EROFS.*(Run the host as root|Delegate=yes)/);
  expect(host.values('open', 'source')).toEqual([]);
});
