// Version 2 against a folder that stands in for the hierarchy, since few machines let a test write the real one.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { resolveSettings } from '../../src/base/options.js';
import { Cgroups } from '../../src/supervisor/workers/cgroups.js';
import { node, project } from '../cli/processes.js';

const LIMITS = { cpus: 1.5, memoryBytes: 2 ** 28, heapBytes: null };

/** This process alone, in the delegated cgroup "app". */
function hierarchy(files = {}) {
  const path = project({
    'proc/self/cgroup': '0::/app\n',
    'proc/swaps': 'Filename Type Size Used Priority\n',
    'fs/app/cgroup.type': 'domain\n',
    'fs/app/cgroup.controllers': 'cpu memory pids\n',
    'fs/app/cgroup.procs': `${process.pid}\n`,
    ...files,
  });
  const point = path('fs').replaceAll(' ', '\\040');
  writeFileSync(path('proc/self/mountinfo'), files.mountinfo ?? `30 20 0:26 / ${point} rw - cgroup2 cgroup2 rw\n`);
  return {
    path,
    open: () => Cgroups.open(LIMITS, path('proc')),
    read: (file) => readFileSync(path(`fs/app/${file}`), 'utf8'),
  };
}

test('the host steps down, its worker is limited beside it, and it steps back up', async () => {
  const { path, open, read } = hierarchy();
  const cgroups = await open();
  expect(read(`waterspout-${process.pid}-host/cgroup.procs`)).toBe(`${process.pid}`);
  expect(read('cgroup.subtree_control')).toBe('+memory');

  const before = readdirSync(path('fs/app'));
  const cell = cgroups.newCell();
  await cell.create(process.pid);
  const name = readdirSync(path('fs/app')).find((entry) => !before.includes(entry));
  const written = ['cpu.max', 'memory.max', 'cgroup.procs'].map((file) => read(`${name}/${file}`));
  expect(written).toEqual(['150000 100000', '268435456', `${process.pid}`]);
  writeFileSync(path(`fs/app/${name}/memory.events`), 'oom 1\noom_kill 0\n');
  expect(cell.explainKill()).toBeNull();
  writeFileSync(path(`fs/app/${name}/memory.events`), 'oom 1\noom_kill 1\n');
  expect(cell.explainKill()).toContain('ran out of memory');

  await cgroups.close();
  expect(read('cgroup.subtree_control')).toBe('-cpu -memory');
});

test('a resident that has ended is no stranger, and a controller that is missing is not named', async () => {
  const gone = node(['--version']);
  await gone.ended;
  const { path, read } = hierarchy({
    'fs/app/cgroup.controllers': 'cpu pids\n',
    'fs/app/cgroup.procs': `${gone.child.pid}\n${process.pid}\n`,
  });
  await (await Cgroups.open({ ...LIMITS, memoryBytes: null }, path('proc'))).close();
  expect(read('cgroup.subtree_control')).toBe('-cpu');
});

test("in version 1, a quota that is cut to the parent's is not rounded above it", async () => {
  const { path, read } = hierarchy({
    'proc/self/cgroup': '1:cpu:/app\n',
    'fs/app/cpu.cfs_quota_us': '200000\n',
    'fs/app/cpu.cfs_period_us': '300000\n',
  });
  writeFileSync(
    path('proc/self/mountinfo'),
    `30 20 0:26 / ${path('fs').replaceAll(' ', '\\040')} rw - cgroup cgroup rw,cpu\n`,
  );
  await (await Cgroups.open({ ...LIMITS, memoryBytes: null }, path('proc'))).close();
  const trial = readdirSync(path('fs/app')).find((name) => name.startsWith('waterspout-'));
  expect(read(`${trial}/cpu.cfs_quota_us`)).toBe('66666');
});

test('empty cgroups are cleared only if their host is gone', async () => {
  const gone = node(['--version']);
  await gone.ended;
  const { path, open } = hierarchy();
  const names = [`waterspout-${gone.child.pid}-0000000a`, `waterspout-${process.ppid}-0000000b`, 'waterspout.service'];
  for (const name of names) mkdirSync(path(`fs/app/${name}`));
  const cgroups = await open();
  onTestFinished(() => cgroups.close());
  expect(names.filter((name) => readdirSync(path('fs/app')).includes(name))).toEqual(names.slice(1));
});

test.each([
  [{ mountinfo: '' }, /limits\.cpus .*no cgroup hierarchy/],
  [{ 'fs/app/cgroup.controllers': 'memory pids\n' }, /limits\.cpus .*cpu controller is not delegated.*Delegate=yes/],
  [{ 'fs/app/cgroup.procs': `${process.ppid}\n${process.pid}\n` }, /also holds other processes.*systemd-run/],
  [{ 'proc/swaps': 'Filename Type\n/swapfile file\n' }, /limits\.memoryBytes .*does not count swap.*swapaccount=1/],
])('refuses %j', async (files, message) => {
  await expect(hierarchy(files).open()).rejects.toMatchObject({
    code: 'INVALID_OPTION',
    message: expect.stringMatching(message),
  });
});

test.each([
  [{ limits: { cpus: 1 } }, /limits\.cpus .*with workers: 0 there are none/],
  [
    { limits: { memoryBytes: 2 ** 30 }, peers: ['a:1'], index: 0 },
    /limits\.memoryBytes .*its container or systemd unit/,
  ],
  [{ limits: { cpus: 0 }, workers: 1 }, /limits\.cpus must be a number of cores/],
  [{ limits: { memoryBytes: 512 }, workers: 1 }, /limits\.memoryBytes must be a whole number/],
])('refuses the options %j', (options, message) => {
  expect(() => resolveSettings(undefined, options)).toThrow(message);
});

test('a worker has no more threads than its limit has cores, and none spins on a part of one', () => {
  expect(resolveSettings(undefined, { workers: 1, limits: { cpus: 0.25 } }).settings).toMatchObject({
    threads: 1,
    cores: 0.25,
  });
});
