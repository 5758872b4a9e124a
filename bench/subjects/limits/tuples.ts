// Tuples that grow, and trees that are open at once.

import assert from 'node:assert/strict';
import { type Emit, type Fields, type Held, type None, type Topology, value } from 'waterspout';
import { NUMBER, numbers, range, SINK, spoutOf, type TopologyJob } from './sized.js';

/** The same tuple goes to the other thread `count` times. The last to arrive is compared with it. */
function send<const F extends Fields>(topology: Topology, output: F, count: number, make: () => Emit<F>) {
  const prepare = () => {
    const tuple = make();
    return () => tuple;
  };
  topology.bolt('sink', {
    inputs: [topology.spout('source', spoutOf(output, count, prepare)).shuffleGrouping()],
    open() {
      let last: unknown;
      return {
        execute(tuple) {
          last = tuple;
        },
        finish: () => assert.deepEqual(last, make()),
      };
    },
  });
  return { acked: count };
}

/** A bolt holds every tuple until it has them all. `onAll` may then emit. */
function gather(topology: Topology, size: number, onAll: (held: Held<typeof NUMBER, None>[]) => void) {
  return topology.bolt('gather', {
    inputs: [topology.spout('source', { ...numbers(size), maxSpoutPending: size }).shuffleGrouping()],
    output: NUMBER,
    open() {
      const held: Held<typeof NUMBER, None>[] = [];
      return {
        execute(_tuple, out) {
          if (held.push(out.hold()) < size) return;
          onAll(held);
          for (const input of held) input.ack();
        },
      };
    },
  });
}

export const TUPLES = {
  fields: {
    declare(topology, size) {
      const byName = <T>(make: (index: number) => T) => Object.fromEntries(range(size).map((n) => [`f${n}`, make(n)]));
      return send(
        topology,
        byName(() => 'string' as const),
        2000,
        () => byName(String),
      );
    },
  },

  'levels in a value': {
    declare: (topology, size) =>
      send(topology, { x: value() }, 5000, () => ({ x: range(size).reduce<unknown>((inner, n) => ({ n, inner }), 0) })),
  },

  'records in a value': {
    declare: (topology, size) =>
      send(topology, { x: value() }, 5, () => ({ x: range(size).map((id) => ({ id, name: `name ${id}` })) })),
  },

  'keys of an object in a value': {
    declare: (topology, size) =>
      send(topology, { x: value() }, 5, () => ({ x: Object.fromEntries(range(size).map((n) => [`key ${n}`, n])) })),
  },

  'pending trees': {
    declare(topology, size) {
      gather(topology, size, () => {});
      return { acked: size };
    },
  },

  'anchors of a tuple': {
    declare(topology, size) {
      const all = gather(topology, size, (held) => held[0].emit({ n: size }, held));
      topology.bolt('sink', { inputs: [all.shuffleGrouping()], ...SINK });
      return { acked: size + 1 };
    },
  },

  'joins, each of the one before': {
    declare(topology, size) {
      const fold = topology.bolt('fold', {
        inputs: [gather(topology, size, (held) => held.map((input) => input.emit({ n: 1 }))).shuffleGrouping()],
        output: NUMBER,
        open() {
          const ones: Held<typeof NUMBER, None>[] = [];
          return {
            execute({ n }, out) {
              if (n === 1 && ones.length < size - 1) return void ones.push(out.hold());
              const one = ones.pop();
              if (one === undefined) return assert.equal(n, size);
              out.emit({ n: n + 1 }, [one]);
              one.ack();
            },
          };
        },
      });
      fold.addInput(fold.shuffleGrouping());
      return { acked: 3 * size - 1 };
    },
  },

  'calls in flight': {
    declare(topology, size) {
      const input = topology.input('ask', { output: NUMBER });
      const echo = topology.bolt('echo', {
        inputs: [input.shuffleGrouping()],
        output: NUMBER,
        open: () => ({ execute: (tuple, out) => out.emit(tuple) }),
      });
      const rpc = topology.rpc('echo', input, echo);
      return {
        acked: 2 * size,
        async drive(app) {
          const replies = await Promise.all(range(size).map((n) => app.call(rpc, { n }, { timeoutMs: 20_000 + n })));
          assert(replies.every(([reply], n) => reply.n === n));
        },
      };
    },
  },
} satisfies Record<string, TopologyJob>;
