import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hierarchiesOf } from '../../src/base/cgroup-mounts.js';
import { cpuQuotaCores, defaultThreads } from '../../src/base/cores.js';

test.each([
  [0.5, 1],
  [1.9, 1],
  [8, 8],
  [384, 256],
])('%d cores give %i threads', (cores, threads) => {
  expect(defaultThreads(cores)).toBe(threads);
});

describe('the quota, read from a copy of the files', () => {
  /** `@` in a file stands for the folder that holds them all. */
  function quotaOf(files) {
    const root = mkdtempSync(join(tmpdir(), 'waterspout-cores-'));
    onTestFinished(() => rmSync(root, { recursive: true }));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), `${text.replaceAll('@', root)}\n`);
    }
    return cpuQuotaCores(root);
  }
  const version2 = { mountinfo: '30 24 0:26 / @/v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw', cgroup: '0::/pod/app' };

  test('is the tightest among the ancestors', () => {
    expect(quotaOf({ ...version2, 'v2/pod/cpu.max': '150000 100000', 'v2/pod/app/cpu.max': '400000 100000' })).toBe(
      1.5,
    );
    expect(quotaOf({ ...version2, 'v2/pod/cpu.max': 'max 100000', 'v2/pod/app/cpu.max': '25000 50000' })).toBe(0.5);
  });

  test('is at the mount point inside a cgroup namespace', () => {
    expect(quotaOf({ ...version2, cgroup: '0::/', 'v2/cpu.max': '200000 100000' })).toBe(2);
  });

  test('is infinite with no limit, or no cgroups', () => {
    expect(quotaOf({ ...version2, 'v2/pod/app/cpu.max': 'max 100000' })).toBe(Infinity);
    expect(quotaOf({})).toBe(Infinity);
  });

  test("is not another cgroup's", () => {
    const limited = { ...version2, 'v2/cpu.max': '50000 100000' };
    expect(quotaOf({ ...limited, cgroup: '0::/../other' })).toBe(Infinity);
    expect(quotaOf({ ...limited, mountinfo: '30 24 0:26 /other @/v2 rw - cgroup2 cgroup2 rw' })).toBe(Infinity);
  });

  test("is found in version 1, where a container's own cgroup is what is mounted", () => {
    const quota = quotaOf({
      cgroup: '5:cpuset:/elsewhere\n4:cpuacct,cpu:/docker/a:b/job\n0::/',
      mountinfo: [
        '39 36 0:35 / @/cpuset rw - cgroup cgroup rw,cpuset',
        '37 36 0:33 /docker/a:b @/cpu\\040time rw - cgroup cgroup rw,cpuacct,cpu',
        version2.mountinfo,
      ].join('\n'),
      'cpu time/cpu.cfs_quota_us': '-1',
      'cpu time/cpu.cfs_period_us': '100000',
      'cpu time/job/cpu.cfs_quota_us': '250000',
      'cpu time/job/cpu.cfs_period_us': '100000',
    });
    expect(quota).toBe(2.5);
  });
});

describe('a real process', () => {
  const [program] = buildSync({
    stdin: {
      resolveDir: import.meta.dirname,
      contents: `import { resolveSettings } from '../../src/base/options.js';
        const { cores, threads } = resolveSettings({}, {}).settings;
        console.log(JSON.stringify({ cores, threads, overridden: resolveSettings({}, { threads: 3 }).settings.threads }));`,
    },
    bundle: true,
    platform: 'node',
    write: false,
  }).outputFiles;
  const settingsUnder = (command, ...args) =>
    JSON.parse(execFileSync(command, [...args, process.execPath], { input: program.text, encoding: 'utf8' }));

  /** A cgroup inside our own that can take a CPU quota, or null where we may not make one. */
  function makeCgroup() {
    for (const { version, directories } of hierarchiesOf('cpu').filter((cgroup) => cgroup.directories.length > 0)) {
      const directory = join(directories[0], `waterspout-test-${process.pid}`);
      if (spawnSync('mkdir', [directory]).status !== 0) continue;
      onTestFinished(() => rmdirSync(directory));
      const quotaFile = join(directory, version === 2 ? 'cpu.max' : 'cpu.cfs_quota_us');
      if (existsSync(quotaFile)) return { directory, quotaFile };
    }
    return null;
  }

  test.skipIf(spawnSync('taskset', ['--version']).status !== 0)('pinned to one core has one thread', () => {
    const [, firstCore] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
    const cores = Math.min(1, cpuQuotaCores());
    expect(settingsUnder('taskset', '--cpu-list', firstCore)).toEqual({ cores, threads: 1, overridden: 3 });
  });

  test('with a quota of half a core has one thread', ({ skip }) => {
    const { directory, quotaFile } = makeCgroup() ?? skip('cgroups cannot be written here');
    // Half of the period that a new cgroup has.
    writeFileSync(quotaFile, '50000');
    const settings = settingsUnder('sh', '-c', 'echo $$ > "$0" && exec "$1"', join(directory, 'cgroup.procs'));
    expect(settings).toEqual({ cores: 0.5, threads: 1, overridden: 3 });
  });
});
