import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { outputsOf } from '../../../interop/kafka/client.js';
import { soon, withKafka } from './support.js';

const test = withKafka();
const [COUNT, KILLS] = [1_000_000, 10];

function launchProxy(params) {
  const flags = Object.entries(params).flatMap(([name, value]) => ['--param', `${name}=${value}`]);
  const command = ['dist/cli.js', 'run', 'examples/kafka-proxy.ts', '--log-level', 'error', ...flags];
  const child = spawn(process.execPath, command, { stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  onTestFinished(() => void child.kill('SIGKILL'));
  return (signal) => {
    child.kill(signal);
    return exited;
  };
}

test('the example loses none of a million records to ten kills and a restart of the broker', async (given) => {
  const { cluster, java, topic } = given;
  const outputs = outputsOf(topic);
  await Promise.all([topic, ...outputs].map((name) => java.create(name, 6)));
  const params = { brokers: cluster.address, topic, instance: 'only' };
  const committed = async () =>
    (await java.committed(`${topic}-proxy`, topic)).reduce((sum, one) => sum + Math.max(0, one), 0);
  const rises = async (read, by) => {
    const before = await read();
    await soon(read).toBeGreaterThan(before + by);
  };
  const written = () => java.size(outputs);

  // Each life gets new orders, so that it has work however fast the machine. It dies among writes, or just after a commit.
  const share = COUNT / KILLS;
  const committedAtKills = [];
  for (let life = 0; life < KILLS; life++) {
    await java.writeOrders(topic, share, { from: life * share });
    const kill = launchProxy(params);
    await (life % 2 === 0 ? rises(committed, 0) : rises(written, share / 10));
    if (life === 5) {
      await cluster.brokers[0].stop();
      await cluster.brokers[0].start();
      await soon(committed).toBe((life + 1) * share);
    }
    expect(await kill('SIGKILL')).toEqual([null, 'SIGKILL']);
    committedAtKills.push(await committed());
  }
  const stop = launchProxy(params);
  await soon(committed).toBe(COUNT);
  expect(await stop('SIGTERM')).toEqual([143, null]);

  const findings = await java.auditOrders(topic, COUNT, topic);
  console.log(`${findings.duplicates} duplicates. Committed at each kill: ${committedAtKills.join(', ')}`);
  expect(findings).toMatchObject({ expected: COUNT, missing: 0, wrong: 0, outOfOrder: 0 });
  const [letter] = await java.read(`${topic}-dead`);
  expect(Object.fromEntries(letter.headers)).toEqual({
    source: expect.stringMatching(`^${topic}-\\d@\\d+$`),
    failure: expect.stringContaining('JSON'),
  });
});
