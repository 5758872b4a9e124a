import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import acks from './acks.mjs';

const { everywhere } = testsOf(acks);

everywhere('a tree is acked when its last leaf is, and fails once however many leaves do', async ({ launch }) => {
  const run = await launch('fanOut');
  await run.until(async () => (await run.counts('leaf')).acked === 33);
  await run.noted('ack', 2);
  expect(sorted(run.values('ack'))).toEqual([0, 3]);
  run.open('leaf');
  await run.app.done;
  expect(sorted(run.values('ack'))).toEqual([0, 1, 3]);
  expect(run.values('fail')).toEqual([{ id: 2, kind: 'error', component: 'leaf', message: 'bad leaf', attempt: 1 }]);
});

everywhere('fail hears who failed and why, whatever was thrown, and the task goes on', async ({ complete }) => {
  const run = await complete('reasons');
  const messages = ['thrown', 'rejected', 'a text', 'no reason', '503', 'undefined', 'no number'];
  expect(run.values('fail').sort((one, other) => one.id - other.id)).toEqual(
    messages.map((text, id) => ({
      id,
      kind: 'error',
      component: 'picky',
      message: expect.stringContaining(text),
      attempt: 1,
    })),
  );
  expect(run.values('ack')).toEqual([7]);
});

everywhere('each tracked emit gets its very id back once, after emit has returned', async ({ complete }) => {
  const run = await complete('ids');
  expect(sorted(run.values('outcome'))).toEqual([0, 1, 2, 3, 4, 5, 6, 6]);
  expect(run.values('no id')).toEqual([{ code: 'INVALID_TUPLE', message: expect.stringMatching(/message id.*null/) }]);
});

everywhere('a spout can replay from fail, also after it has ended', async ({ complete }) => {
  const run = await complete('replaysByHand');
  expect(sorted(run.values('ack'))).toEqual(range(20));
  expect(await run.counts('source')).toMatchObject({ emitted: 24, acked: 20, failed: 4 });
});

for (const by of ['unheard', 'untracked', 'unanchored']) {
  everywhere(`a failure of an ${by} tuple ends the run, naming the task, tuple and cause`, async ({ failing }) => {
    const run = await failing('unhandled', { params: { by } });
    expect(run.error).toMatchObject({ code: 'FATAL', failure: { kind: 'error', component: 'picky' } });
    expect(run.error.message).toMatch(/bolt "picky" \(task 3\).*\{ n: 3 \}.*no threes/);
    expect(run.error.cause.stack).toContain('acks.mjs');
    expect(run.story('picky')).toEqual(['close']);
  });

  everywhere(`onFailure takes the failure of an ${by} tuple, and the run goes on`, async ({ complete }) => {
    const failures = [];
    const run = await complete('unhandled', { params: { by }, onFailure: (failure) => failures.push(failure) });
    expect(failures).toEqual([{ kind: 'error', component: 'picky', message: 'no threes', attempt: 1 }]);
    expect(await run.counts('picky')).toMatchObject({ executed: 5, acked: 4, failed: 1 });
    expect(run.story('picky')).toEqual(['finish', 'close']);
  });
}

everywhere('an onFailure that throws or rejects ends the run', async ({ failing }) => {
  const refuse = () => {
    throw new Error('had enough');
  };
  for (const onFailure of [refuse, async () => refuse()]) {
    const { error } = await failing('unhandled', { params: { by: 'untracked' }, onFailure });
    expect(error).toMatchObject({ code: 'FATAL', message: expect.stringMatching(/onFailure.*had enough/) });
  }
});

everywhere('an input that is settled cannot be used, and the error says how to keep it', async ({ complete }) => {
  const run = await complete('misuse');
  for (const event of ['late emit', 'late anchor', 'late hold', 'ack']) {
    expect(run.values(event, 'careless')[0].message, event).toMatch(/"careless".*out\.hold\(\)/);
  }
  expect(run.values('got')).toEqual([]);
  expect(await run.counts('source')).toMatchObject({ acked: 2 });
});

everywhere("maxSpoutPending is per task, and a spout's own comes before the run's", async ({ launch }) => {
  for (const own of [undefined, 3]) {
    const run = await launch('pending', { maxSpoutPending: 7, params: { own } });
    await run.until(async () => (await run.counts('gated')).executed >= 2 * (own ?? 7));
    expect(await run.plateau('source', 'emitted')).toBe(2 * (own ?? 7));
    run.open('gate');
    await run.app.done;
    expect(run.values('ack')).toHaveLength(100);
  }
});
