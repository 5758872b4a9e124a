// Threads and workers that never get as far as opening their tasks.

import { expect, test } from 'vitest';
import { loadTimeoutMsOf } from '../../src/supervisor/charter.js';
import { node, project } from '../cli/processes.js';
import { JAVASCRIPT, SUM } from './sources.js';

const HOST = `
import { start } from 'waterspout';
import topology from './topology.mjs';
start(topology, JSON.parse(process.argv[2])).then((app) => app.done).catch((error) => console.log(error.message));
`;

/** `onThreads` runs at the top level of the module, and `preload` before anything else in each worker. */
function run({ onThreads = '', preload = '', topology = JAVASCRIPT }, options) {
  const path = project({
    'main.mjs': HOST,
    'preload.cjs': `if (process.send) { ${preload} }`,
    'topology.mjs': `import { isMainThread } from 'node:worker_threads'; if (!isMainThread) { ${onThreads} } ${topology}`,
  });
  return node(['--require', path('preload.cjs'), path('main.mjs'), JSON.stringify(options)], { cwd: path() }).ended;
}

const BLOCK = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);';

test.each(['await new Promise(() => {});', BLOCK])('a top level that does %s fails the start', async (onThreads) => {
  const { code, stdout } = await run({ onThreads }, { threads: 2, loadTimeoutMs: 300 });
  expect(stdout).toMatch(/had not loaded .*topology.mjs after 300 ms.*loadTimeoutMs.*it had not started yet/s);
  expect(code).toBe(0);
});

test('so does a worker that never connects', async () => {
  const { code, stdout } = await run({ preload: BLOCK }, { workers: 1, loadTimeoutMs: 300 });
  expect(stdout).toMatch(/Worker 0 \(process \d+\) had not connected after 300 ms, and was killed/);
  expect(code).toBe(0);
});

test.each([
  [1, 8, 120_000],
  [64, 2, 3_840_000],
  [1, 0.01, 12_000_000],
])('by default %i threads on %d cores get %i ms', (threads, cores, timeoutMs) => {
  const charter = { plan: { staffed: Array(threads) }, settings: { cores, loadTimeoutMs: null } };
  expect(loadTimeoutMsOf(charter)).toBe(timeoutMs);
});

test('a slow module is waited for', async () => {
  const onThreads = 'await new Promise((resolve) => setTimeout(resolve, 500));';
  expect(await run({ onThreads }, { workers: 1, threads: 1 })).toMatchObject(SUM);
});

test("in a worker's restart, a module that hangs is one more death", async () => {
  const onThreads = `
    const { appendFileSync, statSync } = await import('node:fs');
    appendFileSync('lives', '.');
    globalThis.life = statSync('lives').size;
    if (life === 2) await new Promise(() => {});`;
  const topology = `
    import { Topology } from 'waterspout';
    const topology = new Topology('lives', import.meta.url);
    const nextTuple = (out) => (life === 1 ? process.exit(1) : (console.log(life), out.end()));
    topology.spout('source', { restartable: true, open: () => ({ nextTuple }) });
    export default topology;`;
  const { stdout, stderr } = await run({ onThreads, topology }, { workers: 1, threads: 1, loadTimeoutMs: 5000 });
  expect(stderr).toMatch(/had not loaded .* after 5000 ms.*\nRestarting spout "source"/);
  expect(stdout).toBe('3\n');
});
