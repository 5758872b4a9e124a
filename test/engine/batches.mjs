import { bolt, each, note, numbers, raise, scenarios, sleep, unheard } from '../support/scenario.mjs';

/** Notes each batch, and then hands it to `work`. */
function batching(input, definition, work = () => {}) {
  const open = (context) => ({
    executeBatch(tuples, outOf) {
      const ns = tuples.map(({ n }) => n);
      note(context, 'batch', ns);
      return work(ns, outOf, context);
    },
  });
  return bolt(input, open, definition);
}

export default scenarios(import.meta.url, {
  sized(topology, { count, batch, ends }) {
    const source = topology.spout('source', numbers(count, { ends }));
    topology.bolt('store', batching(source.shuffleGrouping(), { batch }));
  },

  anchored(topology) {
    const source = topology.spout('source', numbers(20));
    const work = async (ns, outOf) => {
      await sleep(1);
      for (const [index, n] of ns.entries()) n === 4 ? outOf(index).hold().fail('by itself') : outOf(index).emit({ n });
    };
    const store = topology.bolt(
      'store',
      batching(source.shuffleGrouping(), { batch: { maxSize: 10, lingerMs: 60_000 } }, work),
    );
    topology.bolt(
      'picky',
      each(store.shuffleGrouping(), ({ n }) => n === 13 && raise('downstream')),
    );
  },

  poisoned(topology, { retry }) {
    const source = topology.spout('source', numbers(30, { retry }));
    const passed = topology.bolt(
      'relay',
      each(source.shuffleGrouping(), (tuple, out) => out.emit(tuple)),
    );
    const work = (ns) => ns.includes(14) && raise('poison');
    topology.bolt('store', batching(passed.shuffleGrouping(), { batch: { maxSize: 10, lingerMs: 60_000 } }, work));
  },

  keyed(topology) {
    const emit = (out, n) => out.emit({ n, key: Math.floor(n / 3) % 20 }, n);
    const source = topology.spout('source', numbers(600, { ...unheard, output: { n: 'number', key: 'int32' }, emit }));
    const work = (ns, _outOf, context) => sleep(1 + (ns[0] % 4)).then(() => note(context, 'done', ns));
    topology.bolt('store', batching(source.fieldsGrouping('key'), { batch: { maxSize: 4 }, concurrency: 3 }, work));
  },
});
