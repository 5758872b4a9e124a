import { expect } from 'vitest';
import { WaterspoutError } from 'waterspout';
import { rejectionOf, testsOf } from '../support/placements.js';
import { range } from '../support/scenario.mjs';
import { outcomeOf, tallyOf, tuplesTo } from './outcomes.js';
import build, { ASK, IN, storage } from './scenarios.mjs';

const { everywhere, offHost } = testsOf(build);

everywhere('a call resolves with all its replies, in order, or with none', async ({ launch }) => {
  const { app } = await launch('countUp');
  const sizes = [0, 1, 5000, 3];
  expect(await Promise.all(sizes.map((n) => app.call(ASK, { n })))).toEqual(sizes.map(tuplesTo));
});

everywhere('thousands of calls through a batching bolt each get their own replies', async ({ launch }) => {
  const run = await launch('batching');
  const replies = await Promise.all(range(5000).map((n) => run.app.call(ASK, { n })));
  expect(replies.map((own) => own.map(({ n }) => n).sort((a, b) => a - b))).toEqual(
    range(5000).map((n) => [n, n + 0.5]),
  );
  await run.app.stop();
  expect(Math.max(...run.values('batch'))).toBeGreaterThan(1);
});

everywhere('what a send emits is no reply to any call', async ({ launch }) => {
  const { app } = await launch('echo');
  const results = await Promise.all([app.send(IN, { n: 1 }), app.call(ASK, { n: 2 }), app.send(IN, { n: 3 })]);
  expect(results).toEqual([undefined, [{ n: 2 }], undefined]);
});

everywhere('a reply anchored twice to one call is that call’s', async ({ launch }) => {
  const { app } = await launch('splitAndJoin');
  expect(await app.call(ASK, { n: 7 })).toEqual([{ n: 7 }]);
});

everywhere('a reply anchored to two calls fails both', async ({ launch }) => {
  const { app } = await launch('paired');
  for (const error of await Promise.all([1, 2].map((n) => rejectionOf(app.call(ASK, { n })))))
    expect(error).toMatchObject({ code: 'FAILED', replies: [], message: expect.stringContaining('several calls') });
});

everywhere('so does one anchored to calls of two rpcs', async ({ launch }) => {
  const { app } = await launch('pairedAcrossRpcs');
  expect(await tallyOf([app.call(ASK, { n: 1 }), app.call({ name: 'other' }, { n: 2 })])).toEqual({ FAILED: 2 });
});

everywhere('a failure rejects its own promise with the cause, and the run goes on', async ({ launch }) => {
  const { app } = await launch('flaky');
  for (const error of [await rejectionOf(app.call(ASK, { n: -1 })), await rejectionOf(app.send(IN, { n: -2 }))]) {
    expect(error).toBeInstanceOf(WaterspoutError);
    expect(error).toMatchObject({
      code: 'FAILED',
      failure: { kind: 'error', component: 'work', message: 'attempt 1 failed', attempt: 1 },
      cause: { message: 'attempt 1 failed', code: 'FLAKY' },
    });
  }
  expect(await app.call(ASK, { n: 1 })).toEqual([{ n: 1 }]);
  await app.stop();
});

everywhere('after a retry, a call has the replies of its last attempt alone', async ({ launch }) => {
  const { app } = await launch('flaky', { params: { input: { retry: { attempts: 3, backoffMs: 1 } } } });
  expect(await app.call(ASK, { n: -2 })).toEqual([{ n: 3 }]);
  await app.send(IN, { n: -1 });
  expect(await rejectionOf(app.call(ASK, { n: -3 }))).toMatchObject({ code: 'FAILED', failure: { attempt: 3 } });
});

everywhere('once its dead letter is acked, a send resolves and a call rejects', async ({ launch }) => {
  const run = await launch('lettered', { params: { input: { retry: { attempts: 2, backoffMs: 1 } } } });
  await run.app.send(IN, { n: -8 });
  expect(await rejectionOf(run.app.call(ASK, { n: -9 }))).toMatchObject({ code: 'FAILED', failure: { attempt: 2 } });
  await run.app.stop();
  expect(run.values('letter')).toEqual([
    [-8, 2],
    [-9, 2],
  ]);
});

everywhere('a call that is given up during its backoff is not tried again', async ({ launch }) => {
  const run = await launch('lettered', { params: { input: { retry: { attempts: 5, backoffMs: 2500 } } } });
  const controller = new AbortController();
  const outcome = outcomeOf(run.app.call(ASK, { n: -9 }, { signal: controller.signal }));
  await run.until(async () => (await run.counts('in')).failed === 1);
  controller.abort({ code: 'gone' });
  expect(await outcome).toBe('gone');
  await run.app.stop();
  expect(run.story('work')).toEqual(['got']);
  expect(run.values('letter')).toEqual([]);
});

everywhere('the caller keeps its AsyncLocalStorage context, and lends it to no bolt', async ({ launch }) => {
  const { app } = await launch('context');
  const ask = async (n) => {
    const [reply] = await app.call(ASK, { n }, { timeoutMs: 20_000 });
    await app.send(IN, { n });
    return [storage.getStore(), reply.n];
  };
  expect(await Promise.all(range(50).map((n) => storage.run(n, ask, n)))).toEqual(range(50).map((n) => [n, -1]));
});

everywhere('mistakes reject, and name the fix', async ({ launch }) => {
  const { app } = await launch('echo');
  const mistakes = [
    [app.call(ASK, { n: 'one' }), 'INVALID_TUPLE', /"n"/],
    [app.call(ASK, null), 'INVALID_TUPLE', /null/],
    [app.send(IN, {}), 'INVALID_TUPLE', /"n"/],
    [app.call(IN, { n: 1 }), 'INVALID_OPTION', /topology\.rpc\(\)/],
    [app.send(undefined, { n: 1 }), 'INVALID_OPTION', /topology\.input\(\)/],
    [app.call(ASK, { n: 1 }, { timeoutMs: '5' }), 'INVALID_OPTION', /timeoutMs must be a number/],
    [app.call(ASK, { n: 1 }, { timeout: 5 }), 'INVALID_OPTION', /Did you mean "timeoutMs"/],
    [app.call(ASK, { n: 1 }, { signal: new AbortController() }), 'INVALID_OPTION', /must be an AbortSignal/],
    [app.call(ASK, { n: 1 }, 5), 'INVALID_OPTION', /must be an object/],
  ];
  expect(await Promise.all(mistakes.map(([promise]) => rejectionOf(promise)))).toMatchObject(
    mistakes.map(([, code, message]) => ({ code, message: expect.stringMatching(message) })),
  );
  expect(await app.call(ASK, { n: 1 })).toEqual([{ n: 1 }]);
});

offHost('a call whose thread dies is lost, and the next is answered', async ({ launch }) => {
  const run = await launch('dying', { params: { restartable: true } });
  run.open('go');
  expect(await rejectionOf(run.app.call(ASK, { n: -1 }))).toMatchObject({ code: 'FAILED', failure: { kind: 'lost' } });
  await run.until(async () => (await outcomeOf(run.app.call(ASK, { n: 1 }))) === 'done');
});
