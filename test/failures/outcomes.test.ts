import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { CLI, node } from '../cli/processes.js';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import { asPeer, freeAddresses } from '../workers/launch.js';
import scenarios from './scenarios.mjs';

const { everywhere, onThreads } = testsOf(scenarios);
const MODULE = fileURLToPath(new URL('scenarios.mjs', import.meta.url));

const totalsOf = async ({ app }, id) => (await app.observe()).components.find((each) => each.id === id).tasks[0].totals;

everywhere(
  'one run tells a fail, a throw, a missing ack and a death apart, and names each bolt',
  async ({ complete }) => {
    const run = await complete('fourWays', { messageTimeoutMs: 3000 });
    const heard = run.values('fail').map(({ component, kind, message }) => [component, kind, message]);
    expect(heard.sort()).toEqual([
      ['failer', 'error', 'not today'],
      ['keeper', 'timeout', expect.stringContaining('held')],
      ['quitter', 'lost', expect.stringContaining('exit code 9')],
      ['thrower', 'error', 'thrown'],
    ]);
  },
);

for (const [way, options] of Object.entries({ rings: { threads: 2 }, TCP: { workers: 2 } })) {
  onThreads(
    1,
    `over ${way}, the same settings send a trickle tuple by tuple and a flood in batches`,
    async ({ complete }) => {
      const trickle = await complete('stream', { ...options, maxSpoutPending: 1, params: { count: 100 } });
      expect(await totalsOf(trickle, 'sink')).toMatchObject({ frames: 100, frameTuples: 100 });
      const flood = await complete('stream', { ...options, params: { count: 200_000 } });
      expect((await totalsOf(flood, 'sink')).frames).toBeLessThan(200_000 / 10);
    },
  );
}

onThreads(
  1,
  'a worker whose bolt grows one array past its heap is replaced, and its trees replay',
  async ({ complete }) => {
    const run = await complete('growsOneArray', { workers: 2, limits: { heapBytes: 64 * 2 ** 20 } });
    expect(sorted(run.values('ack'))).toEqual(range(100));
    expect(run.notes.filter(({ level }) => level === 'warn')).toMatchObject([
      { event: expect.stringMatching(/Restarting .*hoarder/) },
    ]);
  },
);

onThreads(1, 'the trees that are lost with a peer are counted, each once', async ({ launch }) => {
  const peers = await freeAddresses(2);
  const peer = node([CLI, 'run', MODULE, '--param', 'scenario=held', ...asPeer(peers, 1)].map(String));
  const run = await launch('held', { peers, index: 0 });
  await run.until(async () => (await run.counts('holder')).executed === 50);
  peer.child.kill('SIGKILL');
  await run.noted('fail', 50);
  expect(sorted(run.values('fail').map(({ id }) => id))).toEqual(range(50));
  expect(await totalsOf(run, 'source')).toMatchObject({ emitted: 50, acked: 0, failed: 50, lost: 50 });
});
