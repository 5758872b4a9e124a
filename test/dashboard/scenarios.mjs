import { setTimeout as sleep } from 'node:timers/promises';
import { block, bolt, each, numbers, range, scenarios } from '../support/scenario.mjs';

export const MARKUP = '<img src=x onerror="document.title=1">';

const quiet = { methods: () => ({ fail() {} }) };
const idle = () => {};

/** About `perMs` tuples a millisecond, each with a `key` that is often the same. */
function paced(perMs, keyOf, definition) {
  const emit = async (out, n) => {
    for (const index of range(perMs)) out.emit({ n: n * perMs + index, key: keyOf(n * perMs + index) }, n);
    await sleep(1);
  };
  return numbers(Infinity, { emit, output: { n: 'number', key: 'string' }, ...quiet, ...definition });
}

export default scenarios(import.meta.url, {
  /** Every name, key and error is markup. */
  markup(topology) {
    const source = topology.spout(
      `${MARKUP} spout`,
      paced(4, () => `${MARKUP} key`, { restartable: true }),
    );
    const failSome = ({ n }) => {
      if (n % 100 === 0) throw new Error(`${MARKUP} error`);
    };
    topology.bolt(`${MARKUP} bolt`, each(source.fieldsGrouping('key'), failSome));
    const cycle = topology.bolt('__proto__', each(source.shuffleGrouping(), idle, { restartable: true }));
    cycle.addInput(cycle.shuffleGrouping());
  },

  stuck(topology) {
    const source = topology.spout('source', numbers(1));
    topology.bolt(
      'sleeper',
      each(source.shuffleGrouping(), function sleepForEver() {
        block(Infinity);
      }),
    );
  },

  thirty(topology) {
    const output = { n: 'number', key: 'string' };
    const pass = (id, inputs, every = 1, definition = {}) =>
      topology.bolt(
        id,
        each(inputs, (tuple, out) => tuple.n % every === 0 && out.emit(tuple), { output, ...definition }),
      );
    const country = (n) => ['DE', 'DE', 'FR', 'US', 'DE', 'JP', 'US'][n % 7];
    const cleaned = ['clicks', 'orders', 'payments', 'inventory'].map((id, index) => {
      const source = topology.spout(id, paced(8 >> index, country));
      const parsed = pass(`parse-${id}`, source.localOrShuffleGrouping(), 1, { parallelism: 2 });
      return pass(`dedupe-${id}`, parsed.fieldsGrouping('n'), 1, { parallelism: 2 });
    });
    const joined = range(3).map((index) =>
      pass(
        ['sessions', 'checkout', 'stock'][index],
        [cleaned[index].fieldsGrouping('key'), cleaned[index + 1].fieldsGrouping('key')],
        2,
      ),
    );
    const lookUp = async (tuple, out) => {
      await sleep(3);
      out.emit(tuple);
    };
    const scored = ['funnel', 'geo', 'fraud-score', 'revenue', 'forecast', 'low-stock'].map((id, index) =>
      id === 'geo'
        ? topology.bolt(id, each(joined[0].shuffleGrouping(), lookUp, { output, concurrency: 64 }))
        : pass(id, joined[index >> 1].shuffleGrouping(), 2 + 2 * index, { parallelism: 1 + (index % 3) }),
    );
    for (const [index, id] of [
      'top-pages',
      'heat-map',
      'alerts',
      'ledger',
      'reorder',
      'notify',
      'archive',
      'audit',
      'warehouse',
    ].entries())
      topology.bolt(
        id,
        bolt(scored[index < 6 ? index : (index - 6) * 2].shuffleGrouping(), () => ({ executeBatch: idle })),
      );
  },
});
