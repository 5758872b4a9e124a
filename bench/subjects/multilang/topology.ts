// The word count of the suite `storm`, with its sentences split by a Python child.

import { start, Topology } from 'waterspout';
import { shellBolt } from 'waterspout/storm';
import { Probe } from '../storm/probe.js';
import { addSource, type ChainParams, FIELDS, STEPS } from '../storm/topology.js';

export interface PythonBolt {
  readonly script: string;
  /** For PYTHONPATH. */
  readonly libraries: string;
}

export interface ShellParams extends ChainParams, PythonBolt {
  readonly taskIds?: boolean | undefined;
  readonly threads?: number | undefined;
}

export default function build(params: ShellParams): Topology {
  const topology = new Topology('shell', import.meta.url);
  const child = shellBolt({
    command: ['python3', params.script],
    env: { PYTHONPATH: params.libraries, PYTHONUNBUFFERED: '' },
    output: FIELDS,
    taskIds: params.taskIds,
  });
  const split = topology.bolt('split', {
    ...child,
    inputs: [addSource(topology, params).localOrShuffleGrouping()],
    async open(context, out) {
      const bolt = await child.open(context, out);
      new Probe(params.socketPath, context.component);
      return bolt;
    },
  });
  topology.bolt('count', {
    inputs: [split.fieldsGrouping('text')],
    output: FIELDS,
    open: () => ({ execute: STEPS.count(new Probe(params.socketPath, 'count'), true) }),
  });
  return topology;
}

export async function measure(params: ShellParams) {
  const app = await start(build(params), { params: { ...params }, threads: params.threads });
  await app.done;
  return {};
}
