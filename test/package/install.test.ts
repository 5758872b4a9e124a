import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { beforeAll, describe, expect, test } from 'vitest';
import { attempt, checkout, freshClone, newConsumer, pathWithOnly, sandbox, succeed } from './sandbox.js';

const RUN_TOPOLOGY = ['node_modules/.bin/waterspout', 'run', 'topology.ts', '--threads', '2'];
const noCompiler = pathWithOnly('node', 'npm', 'sh');

let clone: string;
beforeAll(async () => {
  clone = await freshClone();
});

async function expectTopologyToRun(project) {
  const { stdout } = await succeed(project, RUN_TOPOLOGY, noCompiler);
  const [first, second] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([first.sum, second.sum]).toEqual([500_500, 500_500]);
  expect(first.threadId).not.toBe(second.threadId);
}

async function expectTypesToCheck(project) {
  const modules = join(checkout, 'node_modules');
  await succeed(project, [join(modules, '.bin/tsc'), '--typeRoots', join(modules, '@types')]);
}

async function expectAdviceToBuild(project) {
  const { status, stderr } = await attempt(project, RUN_TOPOLOGY, noCompiler);
  expect(stderr).toContain(`run "npm run build:addon" in ${join(project, 'node_modules/waterspout')}`);
  expect(status).toBe(1);
}

test('on a fresh clone, npm start alone counts a file, and prints nothing else on standard output', async () => {
  const folder = join(clone, 'my books');
  mkdirSync(folder);
  writeFileSync(join(folder, 'a book.txt'), 'to be or not\nto be\n');
  const start = () => succeed(folder, ['npm', 'start', '--', 'a book.txt']);

  const first = await start();
  expect(first.stdout.split('\n').sort()).toEqual(['', '1\tnot', '1\tor', '2\tbe', '2\tto']);
  expect(first.stderr).toContain('waterspout.node');
  expect((await start()).stderr).not.toContain('waterspout.node');
  expect((await succeed(clone, ['git', 'status', '--short', '--untracked-files=no'])).stdout).toBe('');
});

test('a git URL installs', async () => {
  const project = newConsumer();
  await succeed(project, ['npm', 'install', `git+${pathToFileURL(clone)}`]);
  await expectTopologyToRun(project);
  await expectTypesToCheck(project);
});

describe('the tarball', () => {
  let tarball: string;
  beforeAll(async () => {
    const { stdout } = await succeed(clone, ['npm', 'pack', '--pack-destination', sandbox]);
    tarball = join(sandbox, stdout.trim());
  });

  async function install(...flags) {
    const project = newConsumer();
    await succeed(project, ['npm', 'install', ...flags, tarball], noCompiler);
    const root = join(project, 'node_modules/waterspout');
    const prebuilds = join(root, 'prebuilds', `${process.platform}-${process.arch}`);
    return { project, root, prebuild: join(prebuilds, readdirSync(prebuilds)[0]) };
  }

  test.each([['--ignore-scripts'], ['--no-ignore-scripts']])('works with no compiler and %s', async (flag) => {
    const { project } = await install(flag);
    await expectTopologyToRun(project);
    await expectTypesToCheck(project);
  });

  test.runIf(process.platform === 'linux')(
    'has a binary that needs no more than glibc 2.34, and no libstdc++',
    async () => {
      const binary = readFileSync((await install('--ignore-scripts')).prebuild, 'latin1');
      expect(Math.max(...binary.match(/(?<=GLIBC_2\.)\d+/g).map(Number))).toBeLessThanOrEqual(34);
      expect(binary).not.toContain('libstdc++.so');
    },
  );

  test('says how to build when its binary does not load or is missing, and that works', async () => {
    const { project, root, prebuild } = await install('--ignore-scripts');
    // Where an ELF header names the processor.
    writeFileSync(prebuild, readFileSync(prebuild).fill(0, 18, 20));
    await expectAdviceToBuild(project);
    rmSync(prebuild);
    await expectAdviceToBuild(project);

    await succeed(root, ['npm', 'run', 'build:addon']);
    await expectTopologyToRun(project);
  });

  test('tries to compile in its install script when it has no binary, and names the tools that takes', async () => {
    const { project, prebuild } = await install('--ignore-scripts');
    rmSync(prebuild);
    const { status, stderr } = await attempt(project, ['npm', 'rebuild', 'waterspout'], noCompiler);
    expect(stderr).toContain('takes a C++23 compiler, make and Python 3');
    expect(status).toBe(1);
  });
});

test.each([
  ['esm', 'mjs'],
  ['cjs', 'cjs'],
])('inlined into a bundle (%s), it asks to be external', async (format, extension) => {
  const outfile = join(sandbox, `bundle.${extension}`);
  const stdin = { contents: "import { loadAddon } from './src/link/addon.js'; loadAddon();", resolveDir: checkout };
  buildSync({ stdin, outfile, format, bundle: true, platform: 'node', logLevel: 'error' });
  const { status, stderr } = await attempt(sandbox, ['node', outfile]);
  expect(stderr).toMatch(/^WaterspoutError: .*Mark 'waterspout' as external/m);
  expect(status).toBe(1);
});
