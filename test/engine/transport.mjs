import { each, note, numbers, scenarios, unheard } from '../support/scenario.mjs';

const textOf = (n) => String(n % 10).repeat(n % 100 === 0 ? 100_000 : n % 100);

export default scenarios(import.meta.url, {
  /** It notes each ack, and the spout stays open, so no drain pushes anything out. */
  lone(topology) {
    const source = topology.spout('source', numbers(5, { ends: false, maxSpoutPending: 1 }));
    const first = topology.bolt(
      'first',
      each(source.shuffleGrouping(), (tuple, out) => out.emit(tuple)),
    );
    topology.bolt(
      'second',
      each(first.shuffleGrouping(), () => {}),
    );
  },

  /** Small tuples among large ones. The sink notes any that is wrong or out of turn. */
  mixed(topology, { count }) {
    const emit = (out, n) => out.emit({ n, text: textOf(n) }, n);
    const source = topology.spout(
      'source',
      numbers(count, { ...unheard, emit, output: { n: 'number', text: 'string' } }),
    );
    let next = 0;
    const check = ({ n, text }, _out, context) => {
      if (n !== next++ || text !== textOf(n)) note(context, 'wrong', n);
    };
    topology.bolt('sink', each(source.shuffleGrouping(), check));
  },
});
