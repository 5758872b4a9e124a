import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, node } from '../cli/processes.js';
import { Run } from '../support/run.js';
import build from './clocks.mjs';
import { asPeer, freeAddresses } from './launch.js';

const MODULE = fileURLToPath(new URL('clocks.mjs', import.meta.url));
const ASK = { name: 'ask' };

test.each([3_600_000, -3_600_000])("a peer whose clock is %i ms off keeps worker 0's deadlines", async (skewMs) => {
  const peers = await freeAddresses(2);
  const args = [CLI, 'run', MODULE, '--param', 'scenario=gated', ...asPeer(peers, 1)].map(String);
  const peer = node(args, { env: { ...process.env, SKEW_MS: `${skewMs}` } });
  const run = new Run(build, 'gated', { peers, index: 0, threads: 1 });
  onTestFinished(() => run.dispose());
  const { app } = await run.start();
  const timely = app.call(ASK, { n: 1 }, { timeoutMs: 20_000 });
  await expect(app.call(ASK, { n: 2 }, { timeoutMs: 30 })).rejects.toMatchObject({ code: 'TIMEOUT' });
  // Longer than the time can have taken to reach the peer.
  await sleep(1000);
  run.open('go');
  expect(await timely).toEqual([{ n: 1 }]);
  await app.stop();
  expect((await peer.ended).stderr.match(/(?<=^info: got .*value=)\d+/gm)).toEqual(['1']);
});
