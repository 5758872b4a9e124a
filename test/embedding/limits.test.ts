import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { block, range, sleep } from '../support/scenario.mjs';
import { outcomeOf, tallyOf } from './outcomes.js';
import build, { ASK, IN } from './scenarios.mjs';

const { everywhere, offHost } = testsOf(build);
const MIB = 2 ** 20;
const pointsToStreaming = { code: 'TOO_LARGE', message: expect.stringMatching(/maxCallBytes.*app\.writable/) };

everywhere('each of many senders is accepted in call order, or told OVERLOADED', async ({ launch }) => {
  const run = await launch('gated', { params: { input: { maxSpoutPending: 10, maxQueued: 590 } } });
  const push = async (n) => (n % 2 ? run.app.send(IN, { n }) : run.app.call(ASK, { n }));
  const outcomes = range(1000).map((n) => outcomeOf(push(n)));
  expect(run.app.offer(IN, { n: -1 })).toBe(false);
  expect((await rejectionOf(push(0))).message).toMatch(/"in" is overloaded.*maxQueued \(590\)/);
  run.open('go');
  const settled = await Promise.all(outcomes);
  // Besides the queue, the topology takes from 1 to 10, as its credit allows.
  const accepted = settled.indexOf('OVERLOADED');
  expect(accepted).toBeGreaterThan(590);
  expect(accepted).toBeLessThanOrEqual(600);
  expect(settled).toEqual(range(1000).map((n) => (n < accepted ? 'done' : 'OVERLOADED')));
  await push(accepted);
  await run.app.stop();
  expect(run.values('got')).toEqual(range(accepted + 1));
});

everywhere(
  'with its consumer stopped, an input takes a bounded number of offers and loses none',
  async ({ launch }) => {
    const run = await launch('piped');
    let accepted = 0;
    for (let n = 0; n < 300_000; n++) if (run.app.offer(IN, { n: accepted })) accepted++;
    expect(accepted).toBeGreaterThanOrEqual(65_536);
    expect(accepted).toBeLessThan(200_000);
    let next = 0;
    run.app.subscribe({ id: 'out' }, ({ n }) => n === next && next++);
    await run.app.stop();
    expect(next).toBe(accepted);
  },
);

everywhere('what waits for an input is bounded in bytes too', async ({ launch }) => {
  const { app } = await launch('copies');
  await app.deactivate();
  const data = Buffer.alloc(15 * MIB);
  expect(range(6).map(() => app.offer(IN, { data, copies: 0 }))).toEqual([true, true, true, true, false, false]);
});

everywhere('a tuple that waits is taken at once, so its object may be reused', async ({ launch }) => {
  const { app } = await launch('echo');
  await app.deactivate();
  const request = { n: 0 };
  const calls = range(3).map((n) => app.call(ASK, Object.assign(request, { n })));
  await app.activate();
  expect(await Promise.all(calls)).toEqual([[{ n: 0 }], [{ n: 1 }], [{ n: 2 }]]);
});

everywhere('a request over maxCallBytes is refused before it is emitted, and a send is not', async ({ launch }) => {
  const run = await launch('copies');
  for (const size of [4 * MIB, 17 * MIB])
    expect(await rejectionOf(run.app.call(ASK, { data: Buffer.alloc(size), copies: 0 }))).toMatchObject(
      pointsToStreaming,
    );
  expect(await run.counts('in')).toMatchObject({ emitted: 0 });
  await run.app.send(IN, { data: Buffer.alloc(4 * MIB), copies: 0 });
  const data = Buffer.alloc(3 * MIB, 7);
  const [reply] = await run.app.call(ASK, { data, copies: 1 });
  expect(data.equals(reply.data)).toBe(true);
});

everywhere('a call that replies without end is refused, and the others are answered', async ({ launch }) => {
  const run = await launch('copies');
  const huge = rejectionOf(run.app.call(ASK, { data: 'x'.repeat(1000), copies: Infinity }));
  const small = range(200).map((data) => run.app.call(ASK, { data, copies: 1 }));
  expect(await Promise.all(small)).toEqual(range(200).map((data) => [{ data }]));
  expect(await huge).toMatchObject(pointsToStreaming);
  await run.app.stop();
  expect((await run.counts('work')).emitted).toBeLessThan(200 + (4 * MIB) / 1000);
});

everywhere('replies count together, from however many tasks', async ({ launch }) => {
  const run = await launch('fanOut', { maxCallBytes: 10_000, params: { input: { retry: { attempts: 3 } } } });
  expect(await run.app.call(ASK, { n: 10 })).toHaveLength(30);
  expect(await rejectionOf(run.app.call(ASK, { n: 200 }))).toMatchObject(pointsToStreaming);
  await run.app.stop();
  expect(await run.counts('in')).toMatchObject({ emitted: 2 });
});

offHost('when a full input’s consumer dies, all that waits is settled', async ({ launch }) => {
  const run = await launch('dying', { maxSpoutPending: 100_000 });
  const tally = tallyOf(range(3000).map(() => run.app.send(IN, { n: -1 })));
  run.open('go');
  expect(await rejectionOf(run.app.stop())).toMatchObject({ code: 'FATAL' });
  const { FAILED = 0, STOPPED = 0 } = await tally;
  expect(FAILED + STOPPED).toBe(3000);
});

offHost('a stop that a blocked bolt holds up settles all that waits by its deadline', async ({ launch }) => {
  const { app } = await launch('blocked', { maxSpoutPending: 100_000 });
  const tally = tallyOf(range(3000).map((n) => (n % 2 ? app.send(IN, { n }) : app.call(ASK, { n }))));
  expect(await rejectionOf(app.stop({ timeoutMs: 100 }))).toMatchObject({ code: 'TIMEOUT' });
  expect(await tally).toEqual({ STOPPED: 3000 });
});

offHost('so does one whose timers are overdue behind those of another app', async ({ launch }) => {
  const runs = await Promise.all([launch('blocked'), launch('blocked')]);
  const tally = tallyOf(runs.map(({ app }) => app.send(IN, { n: 1 })));
  // The first app's last timer holds up the event loop until all those of the second are overdue.
  const first = outcomeOf(runs[0].app.stop({ timeoutMs: 300 })).finally(() => block(150));
  await sleep(100);
  expect(await Promise.all([first, outcomeOf(runs[1].app.stop({ timeoutMs: 300 }))])).toEqual(['TIMEOUT', 'TIMEOUT']);
  expect(await tally).toEqual({ STOPPED: 2 });
});
