import { unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync, transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { CLI, node, project, ROOT } from '../cli/processes.js';
import { declaration, ES_PACKAGE, hostOf, IMPORTS, JAVASCRIPT, SUM, TYPESCRIPT } from './sources.js';

const REQUIRES = "const { Topology } = require('waterspout'); const { fromIterable } = require('waterspout/io');";
const TYPESCRIPT_FOR_COMMONJS = `${IMPORTS}${declaration('__filename', ': number')}export default topology;`;
const COMPILED_COMMONJS = transformSync(TYPESCRIPT_FOR_COMMONJS, { loader: 'ts', format: 'cjs' }).code;
const WITH_NEIGHBOUR = {
  'sum.ts': `import { Kind } from './kind.js'; if (Kind.Second !== 1) throw new Error('no enum'); ${TYPESCRIPT}`,
  'kind.ts': 'export enum Kind { First, Second }',
};

test.each([
  ['.mjs', { 'sum.mjs': JAVASCRIPT }],
  ['.cjs', { 'sum.cjs': `${REQUIRES}${declaration('__filename')}module.exports = topology;` }],
  ['CommonJS compiled from TypeScript', { 'sum.js': COMPILED_COMMONJS }],
  ['.mts with a top-level await', { 'sum.mts': `await 0; ${TYPESCRIPT}` }],
  ['.cts', { 'sum.cts': TYPESCRIPT_FOR_COMMONJS }],
  ['.ts in an ES package', { ...WITH_NEIGHBOUR, ...ES_PACKAGE }],
  ['.ts in a CommonJS package', { ...WITH_NEIGHBOUR, 'package.json': '{}' }],
])('waterspout run takes %s', async (_format, files) => {
  const run = node([CLI, 'run', Object.keys(files)[0], '--threads=2'], { cwd: project(files)() });
  expect(await run.ended).toMatchObject({ ...SUM, stderr: '' });
});

const typeScriptApplication = () => project({ ...ES_PACKAGE, 'sum.ts': TYPESCRIPT, 'main.ts': hostOf('./sum.ts') });

test('a host under tsx', async () => {
  const main = typeScriptApplication()('main.ts');
  expect(await node(['--import', 'tsx', main], { cwd: ROOT }).ended).toMatchObject(SUM);
  expect(await node([join(ROOT, 'node_modules/.bin/tsx'), main]).ended).toMatchObject(SUM);
});

test.runIf(process.features.typescript)("a host under Node's type stripping", async () => {
  expect(await node([typeScriptApplication()('main.ts')]).ended).toMatchObject(SUM);
});

test('a host under vitest', async () => {
  const path = project({
    ...ES_PACKAGE,
    'sum.ts': TYPESCRIPT,
    'sum.test.ts': `import { start } from 'waterspout'; import topology from './sum.js';
      test('sum', async () => (await start(topology, { threads: 2 })).done);`,
    // What vitest does by itself for a package that is installed, and not linked.
    'vitest.config.js':
      'export default { test: { globals: true, testTimeout: 25e3, server: { deps: { external: [/dist/] } } } };',
  });
  const { code, stdout } = await node([join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'], { cwd: path() }).ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining(SUM.stdout) });
});

test.each([
  ['esm', 'mjs', TYPESCRIPT],
  ['cjs', 'cjs', TYPESCRIPT_FOR_COMMONJS],
])('a host compiled to %s', async (format, extension, source) => {
  const compile = (text) => transformSync(text, { loader: 'ts', format }).code;
  const path = project({
    [`sum.${extension}`]: compile(source),
    [`main.${extension}`]: compile(hostOf(`./sum.${extension}`)),
  });
  expect(await node([path(`main.${extension}`)]).ended).toMatchObject(SUM);
});

/** Bundles a host and its topology into out/, and gives the way to run it from another folder. */
function bundle(entryPoints, external) {
  const path = project({ ...ES_PACKAGE, 'sum.ts': TYPESCRIPT, 'main.ts': hostOf('./sum.js') });
  buildSync({
    entryPoints,
    external,
    absWorkingDir: path(),
    bundle: true,
    platform: 'node',
    format: 'esm',
    outdir: 'out',
  });
  return { path, run: () => node([path('out/main.js')], { cwd: '/' }).ended };
}

test('a bundle runs by the documented recipe', async () => {
  expect(await bundle(['main.ts', 'sum.ts'], ['waterspout', './sum.js']).run()).toMatchObject(SUM);
});

test('a bundle that swallowed the topology is told the fix', async () => {
  const ended = await bundle(['main.ts'], ['waterspout']).run();
  expect(ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/calls start\(\).*bundle/) });
});

test('a bundle that swallowed Waterspout and is shipped without it is told the fix', async () => {
  const { path, run } = bundle(['main.ts'], []);
  unlinkSync(path('node_modules/waterspout'));
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringMatching(/WaterspoutError.*external/) });
});
