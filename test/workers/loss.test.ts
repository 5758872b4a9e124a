// What follows when a worker process dies or falls silent.

import { describe, expect, test } from 'vitest';
import { isAlive } from '../support/resources.mjs';
import { Run } from '../support/run.js';
import { expectSettled } from './launch.js';
import build from './scenarios.mjs';

async function launch({ onTestFinished }, scenario, options = {}) {
  const run = new Run(build, scenario, { workers: 2, threads: 1, ...options });
  onTestFinished(() => run.dispose());
  return run.start();
}

/** Waits until the sink has tuples in its `life`th process, from 1, and returns that. */
async function flowing(run, life) {
  await run.until(() => new Set(run.values('flowing')).size >= life, `tuples in life ${life}`);
  return run.values('flowing').at(-1);
}

async function expectAllAcked(run) {
  run.open('enough');
  await run.app.done;
  const sources = new Set(run.notesOf('emitted').map(({ component }) => component));
  expect(sources.size).toBeGreaterThan(0);
  for (const source of sources) expectSettled((event) => run.values(event, source));
}

describe('with restartable and retry', () => {
  test('every tuple is acked after SIGKILL upon SIGKILL under load, and counters go on', async (context) => {
    const run = await launch(context, 'pair');
    let before = { executed: 0, seen: 0 };
    for (const life of [1, 2, 3]) {
      const pid = await flowing(run, life);
      const { components, counters } = await run.app.metrics();
      expect(components.sink.executed).toBeGreaterThanOrEqual(before.executed);
      expect(counters[0].value).toBeGreaterThan(before.seen);
      before = { executed: components.sink.executed, seen: counters[0].value };
      process.kill(pid, 'SIGKILL');
    }
    await flowing(run, 4);
    await expectAllAcked(run);
    expect(run.warnings).toEqual(
      Array(3).fill(expect.stringMatching(/^Worker 1 \(process \d+\) was ended by SIGKILL\nRestarting .*sink/)),
    );
    const { acked, failed } = await run.counts('source');
    expect(acked).toBe(run.values('emitted')[0]);
    expect(failed).toBeGreaterThan(0);
  });

  test('the counts of a life that was idle when it died are all kept', async (context) => {
    const run = await launch(context, 'pair', { params: { count: 1000, lingers: true } });
    await run.until(async () => (await run.counts('source')).acked === 1000);
    await run.app.metrics();
    process.kill(run.values('open', 'source')[0], 'SIGKILL');
    await run.until(async () => (await run.counts('source')).acked === 2000);
    await run.app.metrics();
    process.kill(run.values('open', 'sink')[0], 'SIGKILL');
    await run.until(() => run.values('open', 'sink').length === 2);
    await run.app.stop();
    expect(await run.app.metrics()).toMatchObject({
      components: { source: { emitted: 2000 }, sink: { executed: 2000 } },
      counters: [{ name: 'seen', value: 2000 }],
    });
  });

  test('both workers may die at once, each with several threads', async (context) => {
    const run = await launch(context, 'pairs', { threads: 2 });
    await run.noted('flowing', 4);
    const first = new Set(run.values('open'));
    for (const pid of first) process.kill(pid, 'SIGKILL');
    for (const sink of ['sink', 'sink2'])
      await run.until(() => run.values('flowing', sink).some((pid) => !first.has(pid)));
    await expectAllAcked(run);
  });

  test('a sender that a saturated bolt has paused goes on when that bolt is replaced', async (context) => {
    const run = await launch(context, 'stuck', { maxSpoutPending: 1e6, params: { padding: 1000 } });
    expect(await run.plateau('source', 'emitted')).toBeLessThan(1e6);
    await run.noted('stuck');
    process.kill(run.values('stuck')[0], 'SIGKILL');
    await flowing(run, 1);
    await expectAllAcked(run);
  });

  test('a bolt that outgrows its heap is restarted, and its trees are replayed', async (context) => {
    const run = await launch(context, 'fillsHeap', { limits: { heapBytes: 64 * 2 ** 20 } });
    await flowing(run, 1);
    await expectAllAcked(run);
    expect(run.warnings).toEqual([expect.stringMatching(/memory.*Restarting .*sink/is)]);
  });

  test('a worker that is stopped past the heartbeat limit is dead before its replacement opens', async (context) => {
    const run = await launch(context, 'pair', { transport: { heartbeatTimeoutMs: 1500 } });
    const stopped = await flowing(run, 1);
    process.kill(stopped, 'SIGSTOP');
    await run.until(() => run.values('open', 'sink').length === 2);
    expect(isAlive(stopped)).toBe(false);
    await flowing(run, 2);
    await expectAllAcked(run);
    expect(run.warnings).toEqual([expect.stringMatching(/^Worker 1 .* stopped answering .*, and was killed/)]);
  });

  test("an ack for a spout's earlier life settles no tree of its next", async (context) => {
    const run = await launch(context, 'held');
    await run.noted('holding');
    process.kill(run.values('holding')[0], 'SIGKILL');
    await run.noted('holding', 2);
    const [earlier, next] = run.values('holding');
    run.open(`${earlier}`);
    await run.noted('released');
    await run.plateau('source', 'emitted');
    expect((await run.counts('source')).acked).toBe(0);
    run.open(`${next}`);
    await expectAllAcked(run);
  });
});

test('the death of a worker that holds counts ends the run, naming the task', async (context) => {
  const run = await launch(context, 'counts');
  await run.until(async () => (await run.counts('count')).executed > 0);
  const [pid] = run.values('open', 'count');
  process.kill(pid, 'SIGKILL');
  await expect(run.app.done).rejects.toMatchObject({
    code: 'FATAL',
    message: expect.stringMatching(
      new RegExp(`process ${pid}\\) was ended by SIGKILL.*count.* is not restartable`, 's'),
    ),
  });
  expect(run.values('open').filter(isAlive)).toEqual([]);
});

test('a bolt that blocks for longer than the heartbeat limit is not taken for dead', async (context) => {
  const run = await launch(context, 'stuck', { transport: { heartbeatTimeoutMs: 2000 } });
  await run.noted('stuck');
  await new Promise((resolve) => setTimeout(resolve, 3000));
  run.open('never');
  await expectAllAcked(run);
  expect(run.warnings).toEqual([]);
});
