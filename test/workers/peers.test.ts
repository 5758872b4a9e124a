import { expect, test } from 'vitest';
import { start } from 'waterspout';
import { asPeer, finish, freeAddresses, QUICK_HEARTBEAT, stage, startPeers } from './launch.js';
import scenarios from './scenarios.mjs';

const ORDERS = ['012', '021', '102', '120', '201', '210'];

test.each(ORDERS)('three peers that start in the order %s run to the end together', async (order) => {
  const staged = stage('pairs', { count: 2000 });
  const addresses = await freeAddresses(3);
  const peers = [];
  for (const index of order) {
    peers[index] = staged.run(asPeer(addresses, index));
    if (index !== order[2]) await peers[index].said(/Waiting for worker|Joined worker 0/);
  }
  for (const peer of peers) await peer.exits(0);
  peers[0].expectAllAcked('source');
  peers[2].expectAllAcked('source2');
  expect(peers[1].values('finish', 'sink')).toEqual([peers[1].child.pid]);
});

test('peers with unlike thread counts agree on the least', async () => {
  const staged = stage('spread', { count: 100, grouping: 'shuffleGrouping' });
  const addresses = await freeAddresses(2);
  const peers = [3, 2].map((threads, index) => staged.run(asPeer(addresses, index, threads)));
  for (const peer of peers) await peer.exits(0);
  expect(peers.map((peer) => peer.values('foreign', 'sink'))).toEqual([
    [0, 0],
    [25, 25],
  ]);
});

test('every setting can come from the environment', async () => {
  const staged = stage('spread', { count: 100, grouping: 'shuffleGrouping' });
  const env = {
    WATERSPOUT_PEERS: (await freeAddresses(2)).join(),
    WATERSPOUT_THREADS: '3',
    WATERSPOUT_TRANSPORT_SEND_THREADS: '1',
  };
  const peers = ['0', '1'].map((index) => staged.run([], { env: { ...env, WATERSPOUT_INDEX: index } }));
  for (const peer of peers) await peer.exits(0);
  expect(peers[1].values('foreign', 'sink')).toHaveLength(3);
  const refused = staged.run([], { env: { ...env, WATERSPOUT_INDEX: '0', WATERSPOUT_TRANSPORT_BATCH_BYTES: '1' } });
  expect(await refused.exits(1)).toContain('transport.batchBytes must be');
});

test('a peer with another topology, or another number of peers, is told which, and the run goes on', async () => {
  const staged = stage('pair');
  const { addresses, peers } = await startPeers(staged, 2);
  await peers[1].flows();
  const [spare] = await freeAddresses(1);
  const other = stage('counts').run(asPeer([addresses[0], spare], 1));
  expect(await other.exits(1)).toContain('the fingerprint differs');
  await peers[0].warned('the fingerprint differs');
  expect(await staged.run(asPeer([...addresses, spare], 2)).exits(1)).toContain('of 3 peers');
  await peers[1].flows();
  await finish(staged, ...peers);
  expect(peers[1].values('open', 'sink')).toHaveLength(1);
});

test('a peer may restart before the others have met', async () => {
  const staged = stage('pairs', { count: 100 });
  const addresses = await freeAddresses(3);
  const peer = (index) => staged.run(asPeer(addresses, index));
  const [first, early] = [peer(0), peer(1)];
  await first.said(/Worker 1 has joined/);
  await early.kill();
  for (const run of [first, peer(2), peer(1)]) await run.exits(0);
  first.expectAllAcked();
});

test('a peer may restart while its tasks open', async () => {
  const staged = stage('slowToOpen', { count: 100 });
  const { peer, peers } = await startPeers(staged, 2);
  await peers[1].noted('stuck', 'sink');
  await peers[1].kill();
  for (const run of [peers[0], peer(1)]) await run.exits(0);
  peers[0].expectAllAcked();
});

test('while a killed peer is away the others go on, and its tuples are replayed when it is back', async () => {
  const staged = stage('pairs');
  const { peer, peers } = await startPeers(staged, 3);
  await peers[1].flows();
  await peers[1].kill();
  await peers[0].warned('is away');
  await peers[0].flows('sink2');
  peers[1] = peer(1);
  await peers[1].flows();
  await finish(staged, ...peers);
  peers[0].expectAllAcked('source');
  peers[2].expectAllAcked('source2');
});

test('a peer that is stopped past the heartbeat limit joins again, and little is logged', async () => {
  const staged = stage('pair');
  const { peers } = await startPeers(staged, 2, QUICK_HEARTBEAT);
  await peers[1].flows();
  peers[1].child.kill('SIGSTOP');
  await peers[0].warned('is away');
  peers[1].child.kill('SIGCONT');
  await peers[1].noted('open', 'sink', 2);
  await peers[1].flows();
  await finish(staged, ...peers);
  peers[0].expectAllAcked();
  expect(peers[1].values('finish', 'sink')).toHaveLength(1);
  for (const peer of peers) expect(peer.warnings().length).toBeLessThan(8);
});

test('without worker 0 a restartable peer waits, and joins the new run that it begins', async () => {
  const staged = stage('pair');
  const { peer, peers } = await startPeers(staged, 2);
  await peers[1].flows();
  await peers[0].kill();
  await peers[1].warned('Worker 0 was lost');
  peers[0] = peer(0);
  await peers[1].noted('open', 'sink', 2);
  await peers[1].flows();
  await finish(staged, ...peers);
  peers[0].expectAllAcked();
});

test.each([
  [0, /Worker 0 was lost.*count.* cannot be restarted/s],
  [1, /Worker 1 \(127.* was lost.*count.* is not restartable/s],
])('when worker %i is lost and counts with it, the other peer fails and names the task', async (lost, message) => {
  const { peers } = await startPeers(stage('counts'), 2);
  await peers[1].noted('flowing', 'count');
  await peers[lost].kill();
  expect(await peers[1 - lost].exits(1)).toMatch(message);
});

test('a signal to a peer that is not worker 0 drains the whole run', async () => {
  const { peers } = await startPeers(stage('pairs'), 3);
  await peers[1].flows();
  await peers[0].flows('sink2');
  peers[1].child.kill('SIGTERM');
  await Promise.all([peers[0].exits(0), peers[1].exits(143), peers[2].exits(0)]);
  peers[0].expectAllAcked('source');
  peers[2].expectAllAcked('source2');
});

test.each([0, 1])('a signal ends worker %i at once while it waits for the others', async (index) => {
  const peer = stage('pair').run(asPeer(await freeAddresses(2), index));
  await peer.said(/Waiting for worker/);
  peer.child.kill('SIGTERM');
  await peer.exits(143);
});

test.each([0, 1])('worker %i needs a secret, on loopback too', async (index) => {
  const peer = stage('pair').run(asPeer(await freeAddresses(2), index), { env: { WATERSPOUT_SECRET: '' } });
  expect(await peer.exits(1)).toContain('needs a secret');
});

test('a peer can be told to do without one, but only on loopback', async () => {
  const params = { scenario: 'pair', count: 10, folder: '.' };
  const alone = (address) =>
    start(scenarios(params), { peers: [address], index: 0, transport: { secret: false }, params });
  const app = await alone((await freeAddresses(1))[0]);
  await app.done;
  expect((await app.metrics()).components.source.acked).toBe(10);
  await expect(alone('0.0.0.0:6700')).rejects.toThrow('not a loopback address');
});

test('a signal ends a peer that has joined again, while worker 0 still waits for another', async () => {
  const { peer, peers } = await startPeers(stage('pairs'), 3);
  await peers[1].flows();
  await peers[0].kill();
  await peers[2].kill();
  await peer(0).said(/Worker 1 has joined/);
  peers[1].child.kill('SIGTERM');
  await peers[1].exits(143);
});
