import { writeFileSync } from 'node:fs';
import { beforeEach, test } from 'vitest';
import { project } from '../cli/processes.js';
import { asPeer, finish, QUICK_HEARTBEAT, stage } from './launch.js';
import { machines, whyNoNamespaces } from './network.js';

const obstacle = whyNoNamespaces();

beforeEach(({ skip }) => skip(obstacle !== null, obstacle));

test('three peers go through a partition and its repair, and every tuple is acked', async () => {
  const staged = stage('pairs');
  const network = await machines(3);
  const addresses = network.map(({ address }) => `${address}:6700`);
  const peers = network.map(({ enter }, index) =>
    staged.run([...asPeer(addresses, index), ...QUICK_HEARTBEAT], { wrapper: enter }),
  );
  await peers[1].flows();
  network[1].cutOff();
  await peers[0].warned('is away');
  await peers[1].warned('Worker 0 was lost');
  await peers[0].flows('sink2');
  network[1].repair();
  await peers[1].noted('open', 'sink', 2);
  await peers[1].flows();
  await finish(staged, ...peers);
  peers[0].expectAllAcked('source');
  peers[2].expectAllAcked('source2');
});

test('a name is resolved anew when its peer comes back on another machine', async () => {
  const staged = stage('pair');
  const network = await machines(3);
  const hosts = project({})('hosts');
  const place = (first) => writeFileSync(hosts, `${first.address} first.test\n${network[1].address} second.test\n`);
  const withHosts = ['unshare', '--mount', 'sh', '-c', 'mount --bind "$0" /etc/hosts && exec "$@"', hosts];
  const peer = (index, { enter }) =>
    staged.run(asPeer(['first.test:6700', 'second.test:6700'], index), { wrapper: [...enter, ...withHosts] });
  place(network[0]);
  const [first, second] = [peer(0, network[0]), peer(1, network[1])];
  await second.flows();
  await first.kill();
  await second.warned('Worker 0 was lost');
  place(network[2]);
  const moved = peer(0, network[2]);
  await second.noted('open', 'sink', 2);
  await second.flows();
  await finish(staged, moved, second);
  moved.expectAllAcked();
});
