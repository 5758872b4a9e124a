import { expect, onTestFinished } from 'vitest';
import { testsOf } from '../support/placements.js';
import { threadsAndDescriptors } from '../support/resources.mjs';
import { range, sleep } from '../support/scenario.mjs';
import terminate from './terminate.mjs';

const { onThreads } = testsOf(terminate);

/** The threads that are alive, of those that start during the test, oldest first. */
function watchThreads() {
  const alive = new Set();
  const add = (worker) => alive.add(worker.once('exit', () => alive.delete(worker)));
  process.on('worker', add);
  onTestFinished(() => process.off('worker', add));
  return alive;
}

/** Linux lists them. Elsewhere there is nothing to compare. */
const resources = () => (process.platform === 'linux' ? threadsAndDescriptors() : []);

onThreads(1, 'senders that are ended at any moment tear no tuple, and lose none', async ({ launch }) => {
  const alive = watchThreads();
  const run = await launch('senders', { ringBytes: 4096, messageTimeoutMs: Infinity });
  for (const round of range(30)) {
    const { acked } = await run.counts('source');
    if (round % 3 === 0) await run.until(async () => (await run.counts('source')).acked > acked + 500);
    await run.until(() => alive.size > 1);
    await sleep(round % 7);
    await [...alive][1].terminate();
  }
  await run.app.stop();
  const { components, counters } = await run.app.metrics();
  expect(run.values('torn')).toEqual([]);
  expect(components.source.failed).toBeGreaterThan(0);
  expect(components.source.acked).toBe(components.source.emitted - components.source.failed);
  expect(counters[0].value).toBe(components.source.acked);
});

onThreads(
  2,
  'ending threads that are parked, spinning or emitting harms nothing, and leaks nothing',
  async ({ launch }) => {
    const alive = watchThreads();
    const ways = [
      { wait: 'park', params: { count: 0 } },
      { wait: 'spin', params: { count: 0 } },
      { params: { count: Infinity } },
    ];
    const endOne = async (round) => {
      const run = await launch('doing', ways[round % 3]);
      await sleep(round % 5);
      void [...alive][round % 2].terminate();
      await expect(run.app.done).rejects.toMatchObject({ code: 'FATAL', message: expect.stringContaining('is lost') });
      await expect.poll(() => alive.size, { interval: 2, timeout: 10_000 }).toBe(0);
    };
    await endOne(0);
    const before = resources();
    for (const round of range(18)) await endOne(round);
    for (const [index, count] of resources().entries()) expect(count).toBeLessThanOrEqual(before[index]);
  },
);
