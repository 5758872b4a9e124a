// Buffers from a spout on one thread to a bolt on another.

import assert from 'node:assert/strict';
import { threadId } from 'node:worker_threads';
import { allocate, start, Topology } from 'waterspout';
import { steadyRate } from '../shared/steady-rate.js';
import { checkPayload, type PayloadParams, payloadMaker, peakMebibytes } from './payloads.js';

export interface HopParams extends PayloadParams {
  /** Ordinary buffers, which are copied. */
  readonly isOrdinary?: boolean;
}

export default function build(params: HopParams): Topology {
  const topology = new Topology('payloads', import.meta.url);
  const source = topology.spout('source', {
    output: { payload: 'bytes' },
    open(context) {
      context.gauge('threadId').set(threadId);
      const next = payloadMaker(params, params.isOrdinary ? Buffer.alloc : allocate);
      return { nextTuple: (out) => void out.emit({ payload: next() }, null) };
    },
  });
  topology.bolt('sink', {
    inputs: [source.shuffleGrouping()],
    open(context) {
      context.gauge('threadId').set(threadId);
      return { execute: ({ payload }) => checkPayload(payload, params) };
    },
  });
  return topology;
}

export async function measure(params: HopParams) {
  const app = await start(build(params), { threads: 2, params: { ...params } });
  const rate = await steadyRate(params, async () => (await app.metrics()).components.sink.executed);
  await app.stop();
  const { components, gauges } = await app.metrics();
  assert.equal(components.sink.acked, components.source.emitted, 'Not every payload arrived');
  assert.equal(
    new Set(gauges.map(({ value }) => value)).size,
    2,
    'The spout and the bolt must be on different threads',
  );
  return { rate, 'peak memory': peakMebibytes() };
}
