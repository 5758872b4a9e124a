import { bolt, each, note, numbers, opened, raise, scenarios, sleep } from '../support/scenario.mjs';

/** Pairs tuples of "left" and "right" by `n`, and drops those that have expired. */
function join(topology, counts) {
  const inputs = ['left', 'right'].map((id, side) =>
    topology.spout(id, numbers(counts[side])).fieldsGrouping('n').as(id),
  );
  const open = (context) => {
    const waiting = context.state();
    return {
      execute(input, out) {
        const key = context.keyOf(input);
        const partner = waiting.get(key);
        if (partner === undefined) return waiting.set(key, out.hold());
        out.emit({ n: key }, [partner]);
        partner.ack();
        waiting.delete(key);
      },
      tick() {
        for (const [key, held] of waiting)
          if (held.expired && waiting.delete(key)) note(context, 'expired', [key, held.source.component]);
      },
    };
  };
  return topology.bolt('join', bolt(inputs, open, { parallelism: 3, tickMs: 10 }));
}

export default scenarios(import.meta.url, {
  pairs(topology) {
    const last = ({ n }, _out, context) => (n === 7 ? raise('unlucky') : n === 8 && opened(context, 'gate'));
    topology.bolt('last', each(join(topology, [500, 500]).shuffleGrouping(), last, { concurrency: 2 }));
  },

  unmatched(topology) {
    join(topology, [3, 1]);
    topology.spout('idle', numbers(0, { ends: false }));
  },

  /** The pair is held downstream. Pair 0 is kept alive there, and pair 1 is not. */
  heldPairs(topology) {
    const keep = ({ n }, out, context) => {
      const held = out.hold();
      const timer = setInterval(() => (n === 0 ? held.touch() : held.expired && note(context, 'seen expired')), 10);
      void opened(context, 'gate').then(() => {
        clearInterval(timer);
        note(context, 'expired', [n, held.expired]);
        held.ack();
      });
    };
    topology.bolt('keeper', each(join(topology, [2, 2]).shuffleGrouping(), keep));
  },

  /** Both branches of one tree meet again, and are anchored to together. */
  diamond(topology) {
    const source = topology.spout('source', numbers(200));
    const branches = ['quick', 'slow'].map((id) => {
      const pass = (tuple, out) =>
        id === 'slow' && tuple.n % 20 === 0 ? sleep(1).then(() => out.emit(tuple)) : out.emit(tuple);
      return topology.bolt(id, each(source.shuffleGrouping(), pass, { parallelism: 2 })).fieldsGrouping('n');
    });
    const meet = ({ n }, out, context) => {
      const partner = context.state().get(n);
      if (partner === undefined) return context.state().set(n, out.hold());
      out.emit({ n }, [partner, out, partner]);
      partner.ack();
    };
    const met = topology.bolt('meet', each(branches, meet, { parallelism: 2 }));
    topology.bolt(
      'last',
      each(met.shuffleGrouping(), ({ n }) => n === 7 && raise('unlucky')),
    );
  },
});
