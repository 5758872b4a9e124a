// What a run may not take from the process and the machine that it is in.

import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { prepareRun } from '../../src/control/prepare.js';
import { idlerFor } from '../../src/executor/idler.js';
import { node, project } from '../cli/processes.js';
import build from './scenarios.mjs';

const script = (name) => fileURLToPath(new URL(name, import.meta.url));

test.runIf(process.platform === 'linux')(
  'a bolt that keeps calling process.exit leaves no thread or descriptor',
  async () => {
    const { stdout, ...ended } = await node([script('exiting-host.mjs'), project({})()]).ended;
    expect(ended).toEqual({ code: 0, signal: null, stderr: '' });
    const [before, after] = JSON.parse(stdout);
    for (const [index, count] of after.entries()) expect(count).toBeLessThanOrEqual(before[index]);
  },
);

test("a broker that has stopped answering holds none of the host's one pool thread", async () => {
  const env = { ...process.env, UV_THREADPOOL_SIZE: '1' };
  expect(await node([script('silent-broker-host.mjs')], { env }).ended).toMatchObject({ code: 0, stdout: 'open\n' });
});

test.each([
  [0.5, 2, false],
  [1, 2, false],
  [2, 2, true],
])('with %d cores for %i threads, spinning is %s', (cores, threads, spins) => {
  const { run } = prepareRun(build({ scenario: 'stream', count: 0 }), { threads });
  const waiter = { spin: vi.fn(() => true) };
  idlerFor(waiter, { ...run, settings: { ...run.settings, cores } }, 0, () => true).spin(true, false);
  expect(waiter.spin.mock.calls.length > 0).toBe(spins);
});
