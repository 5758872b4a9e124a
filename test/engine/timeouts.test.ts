import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted, TIMEOUT_MS } from '../support/run.js';
import { sleep } from '../support/scenario.mjs';
import timeouts from './timeouts.mjs';

const { everywhere } = testsOf(timeouts);
const timeoutIn = (id, component, advice) => ({
  id,
  kind: 'timeout',
  component,
  message: expect.stringMatching(advice),
  attempt: 1,
});

everywhere('a timeout says where the tuple was, and a late or double ack settles nothing else', async ({ launch }) => {
  const run = await launch('late', { messageTimeoutMs: TIMEOUT_MS });
  await run.noted('fail', 2);
  expect(Date.now() - run.values('emit')[0]).toBeGreaterThanOrEqual(TIMEOUT_MS - 1);
  expect(run.values('fail')).toEqual([
    timeoutIn(0, 'slow', /1200.*"slow".*held.*touch\(\)/),
    timeoutIn(1, 'slow', /1200.*"slow".*at work.*messageTimeoutMs/),
  ]);
  // The next trees take the slots of those that timed out.
  run.open('more');
  await run.noted('holding', 2);
  run.open('late');
  await run.app.done;
  expect(run.values('expired')[0]).toBe(true);
  expect(run.values('ack')).toEqual([]);
  expect(sorted(run.values('fail').map(({ id }) => id))).toEqual([0, 1, 2, 3]);
});

everywhere('with timeouts off a tuple waits, and keeps its place among the pending', async ({ launch }) => {
  const run = await launch('late', { messageTimeoutMs: Infinity, maxSpoutPending: 1 });
  expect(await run.plateau('source', 'emitted')).toBe(1);
  for (const gate of ['late', 'more', 'last']) run.open(gate);
  await run.app.done;
  expect(run.values('ack')).toEqual([0, 1, 2, 3]);
  expect(run.values('fail')).toEqual([]);
  expect(run.values('expired')).toEqual([false, false, false]);
});

everywhere('touch restarts the timeout', async ({ launch }) => {
  const run = await launch('touched', { messageTimeoutMs: TIMEOUT_MS });
  await run.noted('fail');
  await sleep(TIMEOUT_MS / 4);
  run.open('enough');
  await run.app.done;
  expect(run.values('fail')).toMatchObject([{ id: 0 }]);
  expect(run.values('ack')).toEqual([1]);
});

everywhere('what a bolt with tickMs holds gets that much longer', async ({ launch }) => {
  const run = await launch('heldForTick', { messageTimeoutMs: TIMEOUT_MS });
  await run.noted('fail');
  await sleep(TIMEOUT_MS / 4);
  await run.app.stop();
  expect(run.story('clock')).toEqual(['fail']);
  expect(run.story('source')).toEqual(['ack']);
});

for (const blocks of [true, false]) {
  everywhere(`a nextTuple that ${blocks ? 'blocks' : 'waits'} past the timeout fails nothing`, async ({ complete }) => {
    const params = { stallMs: 1.3 * TIMEOUT_MS, blocks };
    const run = await complete('slowSpout', { messageTimeoutMs: TIMEOUT_MS, params });
    expect(run.values('fail')).toEqual([]);
    expect(run.values('ack')).toHaveLength(4);
  });
}

everywhere('an endless source does not queue so much before a slow bolt that it times out', async ({ launch }) => {
  const run = await launch('endless', { messageTimeoutMs: 2000 });
  await run.until(async () => (await run.counts('slow')).executed > 600);
  await run.app.stop();
  const { emitted, acked } = await run.counts('source');
  expect(acked).toBe(emitted);
});
