// One spout task in front of a CPU-heavy bolt with a task on every thread.

import { Topology } from 'waterspout';
import { addSource, type PipelineParams, runPipeline } from '../shared/pipeline.js';
import { addPlainSink } from '../shared/plain-sink.js';

export default function build(params: PipelineParams): Topology {
  const topology = new Topology('heavy-bolt', import.meta.url);
  addPlainSink(topology, addSource(topology, params).localOrShuffleGrouping(), 'auto', params);
  return topology;
}

export async function measure(params: PipelineParams) {
  const { rate } = await runPipeline(build(params), params);
  return { rate };
}
