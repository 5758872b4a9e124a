import {
  bolt,
  each,
  isFirstTime,
  note,
  noteThrow,
  numbers,
  opened,
  outcomes,
  raise,
  relay,
  scenarios,
  sink,
  unheard,
  untracked,
} from '../support/scenario.mjs';

export default scenarios(import.meta.url, {
  /** Each tree has nine leaves. One leaf of tree 1 waits for the gate, and two of tree 2 throw. */
  fanOut(topology) {
    const source = topology.spout('source', numbers(4));
    const triple = ({ n }, out) => [0, 1, 2].map((branch) => out.emit({ n: n * 3 + branch }));
    const first = topology.bolt('first', each(source.shuffleGrouping(), triple, { parallelism: 2 }));
    const second = topology.bolt('second', each(first.fieldsGrouping('n'), triple, { parallelism: 3 }));
    const leaf = ({ n }, _out, context) =>
      n === 13 ? opened(context, 'leaf') : (n === 20 || n === 25) && raise('bad leaf');
    topology.bolt('leaf', each(second.shuffleGrouping(), leaf, { parallelism: 3, concurrency: 2 }));
  },

  reasons(topology) {
    const source = topology.spout('source', numbers(8));
    const ways = [
      () => raise('thrown'),
      async () => raise('rejected'),
      (out) => out.hold().fail('a text'),
      (out) => out.hold().fail(),
      () => Promise.reject({ status: 503 }),
      () => Promise.reject(),
      (out) => out.emit({ n: 'no number' }),
      () => {},
    ];
    const passed = topology.bolt('relay', relay(source.shuffleGrouping()));
    topology.bolt(
      'picky',
      each(passed.shuffleGrouping(), ({ n }, out) => ways[n](out)),
    );
  },

  /** Ids of any kind, and a spout that notices an outcome in the middle of its own emit. */
  ids(topology) {
    const ids = [0, '', false, Number.NaN, {}, Symbol('id'), 7, 7];
    const open = (context) => {
      let isEmitting = false;
      const hear = (id) =>
        note(context, 'outcome', isEmitting ? 'too early' : ids.findIndex((own) => Object.is(own, id)));
      const nextTuple = (out) => {
        noteThrow(context, 'no id', () => out.emit({ n: 0 }));
        isEmitting = true;
        for (const [n, id] of ids.entries()) out.emit({ n }, id);
        out.emit({ n: 0 }, null);
        isEmitting = false;
        out.end();
      };
      return { nextTuple, ack: hear, fail: hear };
    };
    const source = topology.spout('source', { output: { n: 'number' }, open });
    topology.bolt(
      'odd',
      each(source.shuffleGrouping(), ({ n }) => n % 2 && raise('odd')),
    );
  },

  replaysByHand(topology) {
    const methods = (context) => ({ ...outcomes(context), fail: (n, _failure, out) => out.emit({ n }, n) });
    const source = topology.spout('source', numbers(20, { methods }));
    const flaky = ({ n }, _out, context) => n % 5 === 4 && isFirstTime(context, `${n}`) && raise('once');
    topology.bolt('flaky', each(source.shuffleGrouping(), flaky, { parallelism: 2 }));
  },

  unhandled(topology, { by }) {
    const source = topology.spout('source', numbers(5, { untracked, unheard, unanchored: {} }[by]));
    const anchors = by === 'unanchored' ? null : undefined;
    const passed = topology.bolt(
      'relay',
      each(source.shuffleGrouping(), (tuple, out) => out.emit(tuple, anchors)),
    );
    const open = (context) => ({
      execute: ({ n }) => n === 3 && raise('no threes'),
      finish: () => note(context, 'finish'),
      close: () => note(context, 'close'),
    });
    topology.bolt('picky', bolt(passed.shuffleGrouping(), open));
  },

  misuse(topology) {
    const source = topology.spout('source', numbers(2));
    const open = (context) => {
      let earlier;
      return {
        execute(tuple, out) {
          if (earlier) noteThrow(context, 'late emit', () => earlier.emit(tuple));
          if (earlier) noteThrow(context, 'late anchor', () => out.emit(tuple, [earlier]));
          if (earlier) noteThrow(context, 'late hold', () => earlier.hold());
          else noteThrow(context, 'ack', () => out.ack());
          earlier = out;
        },
      };
    };
    const careless = topology.bolt('careless', bolt(source.shuffleGrouping(), open));
    topology.bolt('sink', sink(careless.shuffleGrouping()));
  },

  pending(topology, { own }) {
    const source = topology.spout('source', numbers(50, { maxSpoutPending: own, parallelism: 2 }));
    topology.bolt(
      'gated',
      each(source.shuffleGrouping(), (_tuple, _out, context) => opened(context, 'gate'), { concurrency: 100 }),
    );
  },
});
