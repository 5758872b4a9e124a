import { expect, test } from 'vitest';
import scenarios from './scenarios.mjs';
import { bearer, serveStarted, TOKEN } from './serve.js';

async function serve(scenario = 'movable') {
  const served = await serveStarted(scenarios, scenario, { token: TOKEN });
  return {
    ...served,
    rebalance: (change, headers = bearer()) =>
      served.post('/rebalance', headers, typeof change === 'string' ? change : JSON.stringify(change)),
    epoch: async () => (await served.run.app.observe()).epoch,
  };
}

test('a rebalance answers with what the run now has', async () => {
  const { rebalance, run } = await serve();
  expect(await rebalance({ parallelism: { count: 3 }, threads: 2 })).toMatchObject({
    status: 200,
    body: 'The run now has 2 threads.\n  "source": 1 task\n  "count": 3 tasks\n',
  });
  expect(run.app.threads).toBe(2);
  expect((await rebalance('\ufeff{\r\n"workers": 2, "threads": 1}\r\n')).body).toMatch(/has 2 workers of 1 thread\./);
});

test('it needs the token, and no other page may ask for it', async () => {
  const { rebalance, get, epoch } = await serve();
  expect((await rebalance({ threads: 2 }, {})).status).toBe(401);
  expect((await rebalance({ threads: 2 }, { ...bearer(), origin: 'http://other.test' })).status).toBe(403);
  expect([(await get('/rebalance', bearer())).status, await epoch()]).toEqual([405, 0]);
});

test('a bad body is refused with the cause', async () => {
  const { rebalance, epoch } = await serve('plain');
  for (const [body, status, reason] of [
    ['', 400, /must be a JSON object/],
    ['threads=2', 400, /must be a JSON object/],
    ['null', 400, /not null/],
    [{ thread: 2 }, 400, /Unknown option "thread"/],
    [{ threads: -1 }, 400, /threads.* must be/],
    [{ parallelism: { sinks: 2 } }, 400, /sinks/],
    [{ threads: 2, timeoutMs: 'soon' }, 400, /timeoutMs must be/],
    [{ parallelism: { sink: 3 } }, 400, /"sink".*would be lost/],
    [`{}${' '.repeat(65_535)}`, 413, /at most 65536 bytes/],
  ]) {
    expect(await rebalance(body)).toMatchObject({ status, body: expect.stringMatching(reason) });
  }
  expect(await epoch()).toBe(0);
});

test.each([
  ['trouble', {}, 409, /No database/],
  ['slow', { timeoutMs: 100 }, 504, /within 100 ms/],
])('a refusal by the run has its status and reason (%s)', async (gate, options, status, reason) => {
  const { rebalance, run, epoch } = await serve();
  run.open(gate);
  const answer = await rebalance({ parallelism: { count: 3 }, ...options });
  expect(answer).toMatchObject({ status, body: expect.stringMatching(reason) });
  expect([await epoch(), run.app.isReady]).toEqual([0, true]);
});

test('across rebalances only sampled times fall, and removed tasks leave the metrics', async () => {
  const { run, get } = await serve();
  const highest = new Map();
  async function scrapeEpoch(epoch) {
    let samples = [];
    await run.until(async () => {
      const { body } = await get('/metrics');
      samples = [...body.matchAll(/^waterspout_(\w+_(?:total|bucket|count)\{.*\}) (\S+)$/gm)];
      for (const [, series, value] of samples.filter(([, series]) => !/^task_\w+_seconds/.test(series))) {
        expect(Number(value), series).toBeGreaterThanOrEqual(highest.get(series) ?? 0);
        highest.set(series, Number(value));
      }
      return body.includes(`waterspout_epoch{topology="movable"} ${epoch}\n`) && /kind="error"\} [1-9]/.test(body);
    });
    return samples.filter(([, series]) => series.startsWith('task_executed_total')).length;
  }
  const tasks = [await scrapeEpoch(0)];
  for (const change of [
    { threads: 2, parallelism: { count: 4 } },
    { workers: 2, threads: 1 },
    { workers: 1, parallelism: { count: 1 } },
    { workers: 0, threads: 0, parallelism: { count: 3 } },
  ]) {
    await run.app.rebalance(change);
    tasks.push(await scrapeEpoch(tasks.length));
    expect(JSON.parse((await get('/overview')).body).activity.epoch).toBe(tasks.length - 1);
  }
  expect(tasks).toEqual([2, 4, 4, 1, 3]);
  await run.app.stop();
  for (const { totals } of (await run.app.observe()).components.flatMap((component) => component.tasks))
    expect(totals.errored + totals.timedOut + totals.lost + totals.expired).toBe(totals.failed);
}, 60_000);
