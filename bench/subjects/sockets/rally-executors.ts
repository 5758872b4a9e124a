// A sample goes back and forth between two bolts, each in a worker of its own.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { start, Topology } from 'waterspout';
import { gaugesOf } from '../shared/pipeline.js';
import { SAMPLE_FIELDS } from '../shared/samples.js';
import { Rally, type RallyParams } from './rally.js';

export default function build(params: RallyParams): Topology {
  const topology = new Topology('rally', import.meta.url);
  const whistle = topology.spout('whistle', {
    output: SAMPLE_FIELDS,
    open: (_context, out) => ({ activate: () => void out.emit({ name: '', id: -1, level: 0 }, null) }),
  });
  const near = topology.bolt('near', {
    inputs: [whistle.shuffleGrouping()],
    output: SAMPLE_FIELDS,
    open(context) {
      const rally = new Rally(params);
      return {
        execute(sample, out) {
          if (sample.id < 0 || rally.returned(sample)) out.emit(rally.serve());
        },
        close() {
          for (const [name, value] of Object.entries({ ...rally.readings(), pid: process.pid }))
            context.gauge(name).set(value);
        },
      };
    },
  });
  const far = topology.bolt('far', {
    inputs: [near.shuffleGrouping()],
    output: SAMPLE_FIELDS,
    open(context) {
      context.gauge('pid').set(process.pid);
      return { execute: (sample, out) => out.emit(sample) };
    },
  });
  near.addInput(far.shuffleGrouping());
  return topology;
}

export async function measure(params: RallyParams) {
  const app = await start(build(params), { workers: 2, threads: 1, params: { ...params } });
  await sleep(params.warmUpMs + params.measureMs);
  await app.stop();
  const metrics = await app.metrics();
  const [median, p99, pid] = ['median', 'p99', 'pid'].map((name) => gaugesOf(metrics, 'near', name)[0]);
  assert.notEqual(pid, gaugesOf(metrics, 'far', 'pid')[0], 'The two bolts must be in different processes');
  return { median, p99 };
}
