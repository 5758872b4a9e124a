import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ask, bearer, TOKEN } from '../admin/serve.js';
import { until } from '../workers/launch.js';
import { CLI, fixture, linesOf, node } from './processes.js';

async function runHalves(threads) {
  const env = { ...process.env, WATERSPOUT_ADMIN_TOKEN: TOKEN };
  const run = node([CLI, 'run', fixture('halves.mjs'), '--admin', '0', '--threads', String(threads)], { env });
  await Promise.all([run.untilPrinted('stderr', '/\n'), run.untilPrinted('stdout', 'line')]);
  const [, port] = /:(\d+)\/\n/.exec(run.printed.stderr);
  const post = async (path, body) =>
    expect(await ask(port, path, bearer(), 'POST', JSON.stringify(body))).toMatchObject({ status: 200 });
  async function expectEveryLine() {
    await post('/stop');
    const { code, stdout } = await run.ended;
    const lines = linesOf(stdout).filter((line) => line !== 'hello');
    expect([code, lines.find((line) => !/^line \d+$/.test(line))]).toEqual([0, undefined]);
    const numbers = lines.map((line) => Number(line.slice(5))).sort((one, other) => one - other);
    expect(numbers.findIndex((n, at) => n !== at)).toBe(-1);
  }
  return { ...run, port, post, expectEveryLine };
}

test.each([0, 1])(
  'lines stay whole, and none is lost, to and from --threads 0 (starting with %i)',
  async (threads) => {
    const run = await runHalves(threads);
    for (const change of [{ threads: 2 }, { threads: 0 }, { workers: 1 }, { workers: 0 }, { threads: 1 }]) {
      await run.post('/rebalance', change);
      const { length } = run.printed.stdout;
      await until(() => run.printed.stdout.includes('line', length));
    }
    await run.expectEveryLine();
  },
  60_000,
);

test('a stalled reader holds up the main thread only while tasks are on it', async () => {
  const run = await runHalves(0);
  await run.post('/rebalance', { threads: 1 });
  run.child.stdout.pause();
  const executed = async () => /task_executed_total.* (\d+)/.exec((await ask(run.port, '/metrics')).body)[1];
  await until(async () => (await executed()) === (await sleep(300).then(executed)));
  const back = run.post('/rebalance', { threads: 0 });
  await sleep(100);
  run.child.stdout.resume();
  await back;
  await run.expectEveryLine();
}, 60_000);
