// Graphs that grow in one direction.

import type { Stream } from 'waterspout';
import { NUMBER, numbers, range, SINK, type TopologyJob } from './sized.js';

const TUPLES = 100;

export const SHAPES = {
  'bolts in a chain': {
    declare(topology, size) {
      let last: Stream<{ n: number }> = topology.spout('source', numbers(TUPLES));
      for (const index of range(size)) {
        last = topology.bolt(`bolt${index}`, {
          inputs: [last.localOrShuffleGrouping()],
          output: NUMBER,
          parallelism: 'auto',
          open: () => ({ execute: (tuple, out) => out.emit(tuple) }),
        });
      }
      return { acked: size * TUPLES };
    },
  },

  'subscribers to a stream': {
    declare(topology, size) {
      const source = topology.spout('source', numbers(TUPLES));
      for (const index of range(size)) topology.bolt(`bolt${index}`, { inputs: [source.shuffleGrouping()], ...SINK });
      return { acked: size * TUPLES };
    },
  },

  'spouts into one bolt': {
    declare(topology, size) {
      const inputs = range(size).map((index) => topology.spout(`spout${index}`, numbers(TUPLES)).shuffleGrouping());
      topology.bolt('sink', { inputs, ...SINK });
      return { acked: size * TUPLES };
    },
  },

  'streams of a spout': {
    declare(topology, size) {
      const names = range(size).map((index) => `stream${index}`);
      const source = topology.spout('source', {
        streams: Object.fromEntries(names.map((name) => [name, NUMBER])),
        open: () => ({
          nextTuple(out) {
            for (const n of range(TUPLES)) for (const name of names) out.to(name).emit({ n }, n);
            out.end();
          },
        }),
      });
      topology.bolt('sink', { inputs: names.map((name) => source.stream(name).shuffleGrouping()), ...SINK });
      return { acked: size * TUPLES };
    },
  },

  'tasks of a spout and of its bolt': {
    declare(topology, size) {
      const source = topology.spout('source', { ...numbers(TUPLES), parallelism: size });
      topology.bolt('sink', { inputs: [source.shuffleGrouping()], parallelism: size, ...SINK });
      return { acked: size * TUPLES };
    },
  },

  threads: {
    declare(topology, size) {
      const source = topology.spout('source', { ...numbers(TUPLES), parallelism: 'auto' });
      topology.bolt('sink', { inputs: [source.shuffleGrouping()], parallelism: 'auto', ...SINK });
      return { acked: size * TUPLES, options: { threads: size } };
    },
  },

  counters: {
    declare(topology, size) {
      topology.bolt('count', {
        inputs: [topology.spout('source', numbers(size)).shuffleGrouping()],
        open: (context) => ({ execute: ({ n }) => context.counter('seen', { n: String(n) }).add() }),
      });
      return { acked: size };
    },
  },
} satisfies Record<string, TopologyJob>;
