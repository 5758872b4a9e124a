import {
  blockUntil,
  bolt,
  each,
  note,
  numbers,
  opened,
  relay,
  scenarios,
  unheard,
  untracked,
} from '../support/scenario.mjs';

/** Notes what comes out of order. It waits for the gate at its first tuple. */
function orderly(input, { wait = opened, isolated = false } = {}) {
  const open = (context) => {
    let expected = 0;
    return {
      execute({ n }) {
        if (n !== expected++) note(context, 'out of order', n);
        if (n === 0) return wait(context, 'gate');
      },
    };
  };
  return bolt(input, open, { isolated });
}

export default scenarios(import.meta.url, {
  chain(topology, { count, tracked }) {
    const source = topology.spout('source', numbers(count, tracked ? unheard : untracked));
    const first = topology.bolt('first', relay(source.shuffleGrouping()));
    const second = topology.bolt('second', relay(first.fieldsGrouping('n')));
    topology.bolt('last', orderly(second.shuffleGrouping()));
  },

  /** One call emits `count` tuples. */
  burst(topology, { count, waits }) {
    const source = topology.spout('source', numbers(1));
    const emitAll = async (_tuple, out, context) => {
      for (let n = 0; n < count; n++) {
        if (waits && out.full) await out.ready();
        out.emit({ n });
      }
      note(context, 'full', out.full);
    };
    const burst = topology.bolt('burst', each(source.shuffleGrouping(), emitAll));
    topology.bolt('last', orderly(burst.shuffleGrouping()));
  },

  spoutBurst(topology, { count }) {
    const emit = async (out) => {
      for (let n = 0; n < count; n++) {
        if (out.full) await out.ready();
        out.emit({ n }, n);
      }
    };
    const source = topology.spout('source', numbers(1, { ...unheard, emit }));
    topology.bolt('last', orderly(source.shuffleGrouping()));
  },

  twoPipes(topology, { count, blocks }) {
    const stalled = topology.spout('stalled', numbers(count, untracked));
    topology.bolt('stuck', orderly(stalled.shuffleGrouping(), blocks ? { wait: blockUntil, isolated: true } : {}));
    const free = topology.spout('free', numbers(count, { ...unheard, parallelism: 3 }));
    topology.bolt(
      'flowing',
      each(free.shuffleGrouping(), () => {}, { parallelism: 3 }),
    );
  },

  /** Every thread sends to every other, in both directions, and each hop doubles the tuples. */
  crossfire(topology, { count }) {
    const output = { n: 'number', text: 'string' };
    const emit = (out, n) => out.emit({ n, text: 'x'.repeat(n % 7 === 0 ? 5000 : 10) }, n);
    let stream = topology.spout('source', numbers(count, { ...unheard, output, emit, parallelism: 3 }));
    const double = (tuple, out) => [out.emit(tuple), out.emit(tuple)];
    for (const id of ['first', 'second', 'third']) {
      stream = topology.bolt(id, each(stream.shuffleGrouping(), double, { output, parallelism: 3 }));
    }
  },
});
