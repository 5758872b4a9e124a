import { bolt, each, note, numbers, opened, raise, scenarios, sleep, unheard } from '../support/scenario.mjs';

export default scenarios(import.meta.url, {
  gated(topology, { concurrency }) {
    const source = topology.spout('source', numbers(400));
    const wait = async ({ n }, out, context) => {
      await opened(context, 'gate');
      await sleep(n % 3);
      out.emit({ n });
    };
    const waiter = topology.bolt('waiter', each(source.shuffleGrouping(), wait, { concurrency, parallelism: 2 }));
    topology.bolt(
      'picky',
      each(waiter.shuffleGrouping(), ({ n }) => n % 100 === 7 && raise(`${n}`)),
    );
  },

  /** Calls are slow, quick, synchronous or failing, by turns. Key 0 waits for the gate. */
  keyed(topology, { keys }) {
    const emit = (out, n) => out.emit({ n, key: n % keys }, n);
    const source = topology.spout('source', numbers(40 * keys, { output: { n: 'number', key: 'int32' }, emit }));
    const open = (context) => ({
      execute({ n, key }) {
        const end = () => note(context, 'step', { key, step: `end ${n}` });
        note(context, 'step', { key, step: `begin ${n}` });
        if (n === 0) return opened(context, 'gate').then(end);
        if (n % 4 === 1) return end();
        return (n % 4 === 2 ? Promise.resolve() : sleep(n % 3)).then(end).then(() => n % 11 === 0 && raise('eleven'));
      },
    });
    topology.bolt('keyed', bolt(source.fieldsGrouping('key'), open, { concurrency: 4, parallelism: 2 }));
  },

  /** Nothing but promises, which could keep the event loop from ever turning. */
  breathless(topology) {
    const source = topology.spout(
      'source',
      numbers(Infinity, { ...unheard, emit: async (out, n) => out.emit({ n }, n) }),
    );
    const work = async ({ n }, _out, context) => void (n === 50_000 && setTimeout(() => note(context, 'timer')));
    topology.bolt('quick', each(source.shuffleGrouping(), work, { concurrency: 256 }));
  },
});
