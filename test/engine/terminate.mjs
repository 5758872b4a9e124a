import { each, note, numbers, scenarios, unheard } from '../support/scenario.mjs';

const textOf = (n) => String(n % 10).repeat(n % 50 === 0 ? 10_000 : n % 100);

export default scenarios(import.meta.url, {
  /** Three threads send to one that stays, as fast as they can. */
  senders(topology) {
    const retry = { attempts: 1000, backoffMs: 0 };
    const source = topology.spout('source', numbers(Infinity, { ...unheard, retry, maxSpoutPending: 2000 }));
    const send = ({ n }, out) => out.emit({ n, text: textOf(n) });
    const definition = { output: { n: 'number', text: 'string' }, parallelism: 3, isolated: true, restartable: true };
    const sender = topology.bolt('sender', each(source.shuffleGrouping(), send, definition));
    const check = ({ n, text }, _out, context) => {
      if (text !== textOf(n)) note(context, 'torn', n);
      if (!context.state().has(n)) context.counter('distinct').add();
      context.state().set(n, true);
    };
    topology.bolt('check', each(sender.globalGrouping(), check));
  },

  doing(topology, { count }) {
    const source = topology.spout('source', numbers(count, { ...unheard, ends: false }));
    topology.bolt(
      'sink',
      each(source.shuffleGrouping(), () => {}),
    );
  },
});
