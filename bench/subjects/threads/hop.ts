// A spout on one thread and a bolt on another.

import assert from 'node:assert/strict';
import { Topology } from 'waterspout';
import { addSource, gaugesOf, type PipelineParams, runPipeline } from '../shared/pipeline.js';
import { addPlainSink } from '../shared/plain-sink.js';

export default function build(params: PipelineParams): Topology {
  const topology = new Topology('hop', import.meta.url);
  addPlainSink(topology, addSource(topology, params).shuffleGrouping(), 1, params);
  return topology;
}

export async function measure(params: PipelineParams) {
  const { rate, metrics } = await runPipeline(build(params), params);
  const threads = new Set(['source', 'sink'].flatMap((component) => gaugesOf(metrics, component, 'threadId')));
  assert.equal(threads.size, 2, 'The spout and the bolt must be on different threads');
  return { rate };
}
