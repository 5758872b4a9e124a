// What crosses the sockets between workers, and what happens when one breaks.

import { expect, test } from 'vitest';
import { finish, stage } from './launch.js';
import { peersThroughProxy } from './proxy.js';

const SPREAD = { count: 10_000, padding: 1000 };
const PAYLOAD_BYTES = SPREAD.count * SPREAD.padding;

test('local-or-shuffle keeps every tuple in its worker, though the tasks of another are idle', async () => {
  const host = stage('spread', { ...SPREAD, grouping: 'localOrShuffleGrouping' }).run(['--workers=2', '--threads=2']);
  await host.exits(0);
  expect(host.values('foreign', 'sink')).toEqual([0, 0, 0, 0]);
});

test.each([
  ['localOrShuffleGrouping', 0, 0.001],
  ['shuffleGrouping', 0.5, 0.6],
])('with %s, from %d to %d of the payload crosses the sockets', async (grouping, least, most) => {
  const { proxy, peers } = await peersThroughProxy(stage('spread', { ...SPREAD, grouping }));
  for (const peer of peers) await peer.exits(0);
  expect(proxy.bytes / PAYLOAD_BYTES).toBeGreaterThan(least);
  expect(proxy.bytes / PAYLOAD_BYTES).toBeLessThan(most);
});

test('a link that breaks while both ends live is replaced, and no task restarts', async () => {
  const staged = stage('pair', { restartable: false });
  const { proxy, peers } = await peersThroughProxy(staged);
  for (const round of [1, 2, 3]) {
    await peers[1].flows();
    proxy.connections.at(-1).resetAndDestroy();
    await peers[0].warned('The link between workers 0 and 1 broke', round);
  }
  await peers[1].flows();
  await finish(staged, ...peers);
  peers[0].expectAllAcked();
  expect(peers[1].values('open', 'sink')).toHaveLength(1);
});

test('a peer whose connection to worker 0 breaks ends its tasks, and joins again', async () => {
  const staged = stage('pair');
  const { proxy, peers } = await peersThroughProxy(staged);
  await peers[1].flows();
  proxy.connections[0].resetAndDestroy();
  await peers[1].noted('open', 'sink', 2);
  await peers[1].flows();
  await finish(staged, ...peers);
  peers[0].expectAllAcked();
});
