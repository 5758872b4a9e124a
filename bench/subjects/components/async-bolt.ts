// An async bolt that resolves at once.

import { Topology } from 'waterspout';
import { addSource, openTally, type PipelineParams, runPipeline } from '../shared/pipeline.js';

export interface AsyncBoltParams extends PipelineParams {
  readonly concurrency: number;
}

export default function build(params: AsyncBoltParams): Topology {
  const topology = new Topology('async-bolt', import.meta.url);
  topology.bolt('sink', {
    inputs: [addSource(topology, params).localOrShuffleGrouping()],
    concurrency: params.concurrency,
    open(context) {
      const { tally, close } = openTally(context, params);
      return { execute: async (sample) => tally.add(sample), close };
    },
  });
  return topology;
}

export async function measure(params: AsyncBoltParams) {
  const { rate } = await runPipeline(build(params), params);
  return { rate };
}
