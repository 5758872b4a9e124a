import { expect, onTestFinished, test } from 'vitest';
import { ask, bearer, TOKEN } from '../admin/serve.js';
import { Run } from '../support/run.js';
import { freeAddresses, SECRET, stage, startPeers, until } from '../workers/launch.js';
import { expectExact } from './exact.js';
import flow from './flow.mjs';
import { flows } from './parts.mjs';

/** Real peers over TCP, each with an App here. They share their notes. */
async function launchPeers(count) {
  const peers = await freeAddresses(count);
  const runs = peers.map(
    (_, index) => new Run(flow, 'chain', { peers, index, threads: 1, transport: { secret: SECRET } }),
  );
  for (const run of runs) run.notes = runs[0].notes;
  onTestFinished(() => Promise.all(runs.map((run) => run.dispose())));
  await Promise.all(runs.map((run) => run.start()));
  return runs;
}

async function endExactly(runs) {
  for (const run of runs) run.open('end');
  await Promise.all(runs.map(({ app }) => app.done));
  await expectExact(runs[0]);
}

test.each([0, 2])(
  'counts are exact as tasks and threads go up and down, asked of peer %i',
  async (asked) => {
    const runs = await launchPeers(3);
    for (const [change, threads, tasks] of [
      [{ parallelism: { count: 5 } }, 1, 5],
      [{ threads: 2 }, 2, 5],
      [{ parallelism: { count: 2 } }, 2, 2],
      [{ threads: 1, parallelism: { count: 4, pass: 1 } }, 1, 4],
    ]) {
      await flows(runs[0], 'count');
      await runs[asked].app.rebalance(change);
      const readings = await Promise.all(runs.map(({ app }) => app.observe()));
      for (const { settings, components } of readings)
        expect([settings.threads, components[2].tasks.length]).toEqual([threads, tasks]);
      expect(runs.map(({ app }) => app.threads)).toEqual([3 * threads, threads, threads]);
    }
    await flows(runs[1], 'count');
    await runs[asked].app.deactivate();
    await runs[0].until(async () => {
      const { emitted, acked } = await runs[0].counts('source');
      return acked === emitted;
    });
    // Totals go with their task, so each of the other peers has those of the tasks that it has now.
    const { tasks } = (await runs[0].app.observe()).components[2];
    for (const peer of [1, 2]) {
      const own = tasks.filter(({ worker }) => worker === peer).reduce((sum, { totals }) => sum + totals.executed, 0);
      expect((await runs[peer].counts('count')).executed).toBe(own);
    }
    await runs[asked].app.activate();
    await endExactly(runs);
  },
  60_000,
);

test('workers, and a change that cannot be planned, are refused at every peer', async () => {
  const runs = await launchPeers(2);
  for (const { app } of runs) {
    for (const [change, reason] of [
      [{ workers: 3 }, /cannot change workers among peers/],
      [{ parallelism: { source: 3 } }, /A spout keeps its number of tasks/],
    ]) {
      await expect(app.rebalance(change)).rejects.toMatchObject({
        code: 'INVALID_OPTION',
        message: expect.stringMatching(reason),
      });
    }
  }
  await flows(runs[0], 'count');
  await endExactly(runs);
});

test('a peer that is killed after a rebalance gets the new plan when it is back', async () => {
  const staged = stage('pair');
  const { peer, peers } = await startPeers(staged, 2, ['--admin', 0], { env: { WATERSPOUT_ADMIN_TOKEN: TOKEN } });
  const portOf = ({ printed }) => /The dashboard is at .*:(\d+)\//.exec(printed.stderr)[1];
  await peers[1].flows();
  await until(async () => (await ask(portOf(peers[1]), '/readyz')).status === 200);
  const change = JSON.stringify({ threads: 2, parallelism: { sink: 4 } });
  expect(await ask(portOf(peers[1]), '/rebalance', bearer(), 'POST', change)).toMatchObject({
    status: 200,
    body: expect.stringMatching(/2 peers of 2 threads.*"sink": 4 tasks/s),
  });
  await peers[1].kill();
  await peers[0].warned('is away');
  peers[1] = peer(1);
  await peers[1].flows();
  await until(async () => (await ask(portOf(peers[1]), '/readyz')).status === 200);
  await peers[1].noted('open', 'sink', 2);
  expect(peers[1].values('open', 'sink')).toHaveLength(2);
  const { activity } = JSON.parse((await ask(portOf(peers[1]), '/overview')).body);
  expect([activity.epoch, activity.threads.filter(({ worker }) => worker === 1).length]).toEqual([1, 2]);
  const back = JSON.stringify({ threads: 1, parallelism: { sink: 2 } });
  expect((await ask(portOf(peers[1]), '/rebalance', bearer(), 'POST', back)).status).toBe(200);
  await peers[1].flows();
  staged.open('enough');
  for (const run of peers) await run.exits(0);
}, 60_000);
