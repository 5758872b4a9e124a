// Samples from a spout in one process to a bolt in another.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { type Options, start, Topology } from 'waterspout';
import { addSource, gaugesOf, type PipelineParams, runPipeline } from '../shared/pipeline.js';
import { addPlainSink } from '../shared/plain-sink.js';
import { launchTwin } from './two-processes.js';

export interface TopologyParams extends PipelineParams {
  /** Workers always have a secret. These peers do without. */
  readonly between: 'workers' | 'peers';
  readonly options?: Options;
}

export default function build(params: TopologyParams): Topology {
  const topology = new Topology('hop', import.meta.url, params.options);
  addPlainSink(topology, addSource(topology, params).shuffleGrouping(), 1, params);
  return topology;
}

export async function measure(params: TopologyParams) {
  const placed = (options: Options) => ({ ...params, options: { ...params.options, ...options } });
  if (params.between === 'workers') return lead(placed({ workers: 2 }));
  if (params.options?.index === 1) return (await start(build(params), { threads: params.threads })).done.then(() => 0);
  const peers = await freeAddresses();
  const peer = (index: number) => placed({ peers, index, transport: { secret: false, ...params.options?.transport } });
  const [readings] = await Promise.all([lead(peer(0)), launchTwin(peer(1))]);
  return readings;
}

async function lead(params: TopologyParams) {
  const { rate, metrics } = await runPipeline(build(params), params);
  const [sourcePid, sinkPid] = ['source', 'sink'].map((component) => gaugesOf(metrics, component, 'pid')[0]);
  assert.notEqual(sourcePid, sinkPid, 'The spout and the bolt must be in different processes');
  return { rate };
}

async function freeAddresses(): Promise<string[]> {
  const servers = [createServer(), createServer()];
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const addresses = servers.map((server) => `127.0.0.1:${(server.address() as AddressInfo).port}`);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return addresses;
}
