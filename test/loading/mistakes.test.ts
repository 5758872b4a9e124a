import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadTopology } from '../../src/topology/load.js';
import { assertNotImporting } from '../../src/topology/start-guard.js';
import { node, project, waterspoutRun } from '../cli/processes.js';
import { declaration, IMPORTS, JAVASCRIPT, SUM } from './sources.js';

const failure = (message) => ({ code: 1, stderr: expect.stringMatching(message) });
const runModule = (source, ...flags) => waterspoutRun(project({ 'sum.mjs': source })('sum.mjs'), ...flags).ended;

test.each([
  ['missing.mjs', /missing\.mjs does not exist/],
  ['node_modules', /node_modules is not a file/],
  ['named.mjs', /named\.mjs has no default export.*export default topology/],
  ['number.mjs', /default export of .*number\.mjs is 42, not a Topology/],
  ['forgetful.mjs', /returned undefined. It must return a Topology/],
  ['rejecting.mjs', /rejecting\.mjs exports failed: no table/],
])('%s is explained', async (name, message) => {
  const path = project({
    'named.mjs': 'export const topology = 1;',
    'number.mjs': 'export default 42;',
    'forgetful.mjs': 'export default () => {};',
    'rejecting.mjs': "export default async () => { throw new Error('no table'); };",
  });
  const loading = loadTopology(pathToFileURL(path(name)).href, {});
  await expect(loading).rejects.toMatchObject({ code: 'INVALID_TOPOLOGY', message: expect.stringMatching(message) });
  expect(assertNotImporting).not.toThrow();
});

test("start explains a missing default export, which only a thread's import finds", async () => {
  const path = project({
    'sum.mjs': `${IMPORTS}${declaration()}export { topology };`,
    'main.mjs': `${IMPORTS} import { topology } from './sum.mjs'; await start(topology, { threads: 1 });`,
  });
  expect(await node([path('main.mjs')]).ended).toMatchObject(failure(/has no default export.*INVALID_TOPOLOGY/s));
});

test.each([
  ['awaits it', 'await start(topology, { threads: 1 });'],
  ['does not await it', 'start(topology, { threads: 1 });'],
  ['swallows the error and hangs', 'await start(topology, { threads: 1 }).catch(() => new Promise(() => {}));'],
])('waterspout run explains a module that calls start and %s', async (_how, call) => {
  expect(await runModule(JAVASCRIPT + call)).toMatchObject({
    ...failure(/^waterspout: .*calls start\(\).*\n +at .*sum\.mjs:11:\d+\n$/),
    stdout: '',
  });
});

test.each([
  ['at once', 'await start(topology, { threads: 1 });'],
  ['unawaited', 'start(topology, { threads: 1 });'],
  ['after its import has ended', 'setTimeout(async () => (await start(topology, { threads: 1 })).done);'],
])('a thread explains a script that calls start %s', async (_when, call) => {
  const waits = "topology.spout('idle', { open: () => ({}) });";
  const script = project({ 'sum.mjs': JAVASCRIPT + waits + call })('sum.mjs');
  expect(await node([script]).ended).toMatchObject(failure(/calls start\(\) when it is imported/));
});

test('a graph that differs between threads is refused', async () => {
  const source = `import { isMainThread } from 'node:worker_threads'; ${JAVASCRIPT}
    if (!isMainThread) topology.bolt('extra', { inputs: [numbers.allGrouping()], open: () => ({ execute() {} }) });`;
  expect(await runModule(source, '--threads=1')).toMatchObject({ ...failure(/differ/), stdout: '' });
  expect(await runModule(source, '--threads=0')).toMatchObject(SUM);
});
