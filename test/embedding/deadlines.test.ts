import { getEventListeners } from 'node:events';
import { expect } from 'vitest';
import { rejectionOf, testsOf } from '../support/placements.js';
import { range, sleep } from '../support/scenario.mjs';
import { outcomeOf, tallyOf } from './outcomes.js';
import build, { ASK, IN } from './scenarios.mjs';

const { everywhere } = testsOf(build);

everywhere('a call past its deadline rejects with what it had gathered', async ({ launch }) => {
  const { app } = await launch('gated');
  const error = await rejectionOf(app.call(ASK, { n: 1 }, { timeoutMs: 2500 }));
  expect(error).toMatchObject({ code: 'TIMEOUT', replies: [{ n: 1 }], message: expect.stringContaining('(2500)') });
});

everywhere('messageTimeoutMs is a failure of the tree', async ({ launch }) => {
  const { app } = await launch('gated', { messageTimeoutMs: 50 });
  for (const error of await Promise.all([app.call(ASK, { n: 1 }), app.send(IN, { n: 2 })].map(rejectionOf)))
    expect(error).toMatchObject({ code: 'FAILED', failure: { kind: 'timeout' } });
});

everywhere('a call with no time left, or an aborted signal, is not started', async ({ launch }) => {
  const run = await launch('echo');
  const options = [{ timeoutMs: 0 }, { timeoutMs: -5 }, { signal: AbortSignal.abort({ code: 'gone' }) }];
  expect(await tallyOf(options.map((each) => run.app.call(ASK, { n: 1 }, each)))).toEqual({ TIMEOUT: 2, gone: 1 });
  expect(await run.counts('in')).toMatchObject({ emitted: 0 });
});

everywhere('calls that expire during a pause never run, and give their places back', async ({ launch }) => {
  const run = await launch('echo', { params: { input: { maxQueued: 10_000 } } });
  const { app } = run;
  await app.deactivate();
  for (const _round of range(2)) {
    const calls = range(10_000).map((n) => app.call(ASK, { n }, { timeoutMs: 50 }));
    expect(await tallyOf(calls)).toEqual({ TIMEOUT: 10_000 });
  }
  const next = app.call(ASK, { n: -1 });
  await app.activate();
  expect(await next).toEqual([{ n: -1 }]);
  expect(await run.counts('work')).toMatchObject({ executed: 1 });
});

everywhere('a call that expires in the queue of its first bolt never runs', async ({ launch }) => {
  const run = await launch('gated', { maxSpoutPending: 100 });
  const first = run.app.call(ASK, { n: 0 });
  expect(await tallyOf(range(5).map(() => run.app.call(ASK, { n: 1 }, { timeoutMs: 30 })))).toEqual({ TIMEOUT: 5 });
  // A timer can fire within the last millisecond of a deadline.
  await sleep(5);
  run.open('go');
  expect(await Promise.all([first, run.app.call(ASK, { n: 2 })])).toEqual([[{ n: 0 }], [{ n: 2 }]]);
  await run.app.stop();
  expect(run.values('got')).toEqual([0, 2]);
});

everywhere('an abort rejects with its reason, and what was queued never runs', async ({ launch }) => {
  const run = await launch('gated', { maxSpoutPending: 1 });
  const controller = new AbortController();
  const calls = range(100).map((n) => rejectionOf(run.app.call(ASK, { n }, { signal: controller.signal })));
  await run.noted('got');
  const reason = new Error('the client has gone');
  controller.abort(reason);
  expect(new Set(await Promise.all(calls))).toEqual(new Set([reason]));
  run.open('go');
  expect(await run.app.call(ASK, { n: -1 })).toEqual([{ n: -1 }]);
  await run.app.stop();
  expect(run.values('got')).toEqual([0, -1]);
});

everywhere('calls that share a signal put one listener on it, and leave none', async ({ launch }) => {
  const run = await launch('gated');
  const { signal } = new AbortController();
  const calls = range(100).map((n) => outcomeOf(run.app.call(ASK, { n }, { signal })));
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  run.open('go');
  expect(new Set(await Promise.all(calls))).toEqual(new Set(['done']));
  expect(getEventListeners(signal, 'abort')).toHaveLength(0);
});

everywhere('calls that are made together each keep their own deadline and outcome', async ({ launch }) => {
  const { app } = await launch('echo');
  await app.deactivate();
  const controller = new AbortController();
  const options = [{ timeoutMs: 20, signal: controller.signal }, { timeoutMs: 20 }, { timeoutMs: 20_000 }];
  const outcomes = range(30).map((n) => outcomeOf(app.call(ASK, { n }, options[n % 3])));
  controller.abort({ code: 'gone' });
  await Promise.all(outcomes.filter((_, n) => n % 3 === 1));
  await app.activate();
  expect(await Promise.all(outcomes)).toEqual(range(30).map((n) => ['gone', 'TIMEOUT', 'done'][n % 3]));
});
