// Topologies that each want a very different number of tuples pending.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Held, type Stream, Topology } from 'waterspout';
import { addSource, openTally, type PipelineParams, runPipeline } from '../shared/pipeline.js';
import { addPlainSink } from '../shared/plain-sink.js';
import { SAMPLE_FIELDS, type Sample } from '../shared/samples.js';

export interface ShapeParams extends PipelineParams {
  readonly shape: keyof typeof SHAPES;
  readonly maxSpoutPending: number | 'auto';
  readonly messageTimeoutMs?: number;
}

interface BuildParams extends ShapeParams {
  /** Becomes 1 when the measurement is over, so that a long queue drains at once. */
  readonly hurry: Int32Array;
}

const TICK_MS = 1000;
/** Leaves `start` time to finish before the tick. */
const START_BEFORE_TICK_MS = 300;

const SHAPES = {
  chain(topology, source, params) {
    const relay = (id: string, from: Stream<Sample>) =>
      topology.bolt(id, {
        inputs: [from.shuffleGrouping()],
        output: SAMPLE_FIELDS,
        open: () => ({ execute: (sample, out) => out.emit(sample) }),
      });
    addPlainSink(topology, relay('second', relay('first', source)).shuffleGrouping(), 1, params);
  },

  blocking(topology, source, params) {
    topology.bolt('sink', {
      inputs: [source.shuffleGrouping()],
      open(context) {
        const { tally, close } = openTally(context, params);
        function execute(sample: Sample): void {
          Atomics.wait(params.hurry, 0, 0, 10);
          tally.add(sample);
        }
        return { execute, close };
      },
    });
  },

  waiting(topology, source, params) {
    topology.bolt('sink', {
      inputs: [source.shuffleGrouping()],
      concurrency: 1000,
      open(context) {
        const { tally, close } = openTally(context, params);
        return { execute: (sample) => sleep(20).then(() => tally.add(sample)), close };
      },
    });
  },

  holding(topology, source, params) {
    topology.bolt('sink', {
      inputs: [source.shuffleGrouping()],
      tickMs: TICK_MS,
      open(context) {
        const { tally, close } = openTally(context, params);
        const held: Held[] = [];
        return {
          execute(sample, out) {
            tally.add(sample);
            held.push(out.hold());
          },
          tick() {
            for (const input of held.splice(0)) input.ack();
          },
          close,
        };
      },
    });
  },
} satisfies Record<string, (topology: Topology, source: Stream<Sample>, params: BuildParams) => void>;

export default function build(params: BuildParams): Topology {
  const { shape, maxSpoutPending, messageTimeoutMs } = params;
  const topology = new Topology(shape, import.meta.url, { maxSpoutPending, messageTimeoutMs });
  SHAPES[shape](topology, addSource(topology, params), params);
  return topology;
}

export async function measure(given: ShapeParams) {
  const params = { ...given, hurry: new Int32Array(new SharedArrayBuffer(4)) };
  // Acks come in a burst at each tick. A window of whole seconds then starts and ends between bursts.
  if (params.shape === 'holding') await sleep(TICK_MS - ((Date.now() + START_BEFORE_TICK_MS) % TICK_MS));
  const { rate, metrics } = await runPipeline(build(params), params, () => Atomics.store(params.hurry, 0, 1));
  return { acked: rate, timeouts: metrics.components.source.failed };
}
