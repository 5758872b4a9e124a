import { apiVersionsV3, metadataV12 } from '@platformatic/kafka/apis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Cluster } from '../../src/kafka/client/cluster.js';
import { Connections } from '../../src/kafka/client/connections.js';

const BROKERS = [1, 2].map((nodeId) => ({ nodeId, host: 'broker.test', port: nodeId }));

/** `views` has, by broker, what it says of the topic: its id, and each partition's leader and epoch. */
async function clusterWith(views) {
  const clock = { now: 0 };
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(performance, 'now').mockImplementation(() => clock.now);
  vi.spyOn(Connections.prototype, 'request').mockImplementation(async ({ port }, _lane, api) => {
    if (api === apiVersionsV3.api) return { errorCode: 0, apiKeys: [{ apiKey: metadataV12.api.key, maxVersion: 12 }] };
    const [topicId, ...leaders] = views[port];
    const partitions = leaders.map(([leaderId, leaderEpoch], at) => ({ partitionIndex: at, leaderId, leaderEpoch }));
    return { brokers: BROKERS, topics: [{ name: 't', topicId, errorCode: 0, partitions }] };
  });
  const cluster = await Cluster.open({ brokers: 'broker.test:1' }, ['t'], new AbortController().signal);
  return async () => {
    clock.now += 30_000;
    await cluster.refresh();
    return cluster.leadersOf('t').join();
  };
}

test('a broker that is behind hides no new leader or partition for long, and takes none away', async () => {
  const later = await clusterWith({ 1: ['a', [1, 0]], 2: ['a', [2, 1], [2, 0]] });
  const seen = [];
  while (seen.length < 6) seen.push(await later());
  expect(seen).toEqual(['1', '1', '2,2', '2,2', '2,2', '2,2']);
});

test('a topic that is made anew starts afresh', async () => {
  const views = { 1: ['a', [1, 7], [1, 7]] };
  const later = await clusterWith(views);
  views[1] = ['b', [2, 0]];
  expect(await later()).toBe('2');
});
