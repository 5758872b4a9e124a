// The topology behind the plots of docs/tuning.md: a spout, a bolt that works, and a sink, with a task on every thread.

import { type Stream, Topology } from 'waterspout';
import { seededRandom } from '../shared/random.js';
import { burn, SAMPLE_FIELDS, type Sample, sampleMaker } from '../shared/samples.js';

export interface ChainParams {
  readonly title: string;
  readonly grouping?: keyof typeof GROUPINGS;
  /** Of `burn`, for each tuple. */
  readonly rounds?: number;
  /** Tuples a second from each task of the spout. */
  readonly rate?: number | 'unlimited';
  /** The share of tuples that have one and the same name. */
  readonly hotShare?: number;
}

const GROUPINGS = {
  shuffle: (from) => from.shuffleGrouping(),
  localOrShuffle: (from) => from.localOrShuffleGrouping(),
  fields: (from) => from.fieldsGrouping('name'),
  partialKey: (from) => from.partialKeyGrouping('name'),
} satisfies Record<string, (from: Stream<Sample>) => unknown>;

export default function build({
  title,
  grouping = 'shuffle',
  rounds = 0,
  rate = 'unlimited',
  hotShare = 0,
}: ChainParams) {
  const topology = new Topology(title, import.meta.url);
  const shared = { output: SAMPLE_FIELDS, parallelism: 'auto' } as const;

  const source = topology.spout('source', {
    ...shared,
    open({ taskId }) {
      const sampleOf = sampleMaker({});
      const random = seededRandom(taskId);
      let startMs: number | undefined;
      let nextId = 0;
      const isDue = (perSecond: number) => {
        startMs ??= performance.now();
        return nextId * 1000 <= (performance.now() - startMs) * perSecond;
      };
      return {
        nextTuple(out) {
          if (rate !== 'unlimited' && !isDue(rate)) return;
          const sample = sampleOf(nextId++);
          out.emit(random() < hotShare ? { ...sample, name: 'hot' } : sample, sample.id);
        },
      };
    },
  });

  const worked = topology.bolt('work', {
    ...shared,
    inputs: [GROUPINGS[grouping](source)],
    open: () => ({ execute: ({ name, id }, out) => out.emit({ name, id, level: burn(id | 0, rounds) }) }),
  });

  // `burn` is a·x + c, so the sink can check it without doing the work again.
  const constant = burn(0, rounds);
  const factor = burn(1, rounds) - constant;
  topology.bolt('sink', {
    parallelism: 'auto',
    inputs: [grouping === 'shuffle' ? worked.shuffleGrouping() : worked.localOrShuffleGrouping()],
    open: () => ({
      execute({ id, level }) {
        if (level !== ((Math.imul(id, factor) + constant) | 0)) throw new Error(`Tuple ${id} has a wrong result`);
      },
    }),
  });
  return topology;
}
