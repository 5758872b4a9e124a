import { blockUntil, bolt, each, note, noteThrow, numbers, raise, scenarios } from '../support/scenario.mjs';

export default scenarios(import.meta.url, {
  counted(topology) {
    const source = topology.spout('source', numbers(10));
    const work = ({ n }, out, context) => {
      context.counter('seen', { parity: n % 2 ? 'odd' : 'even' }).add();
      context.counter('sum').add(n);
      context.gauge('latest').set(n);
      if (n === 9) raise('no nines');
      out.emit({ n });
      out.emit({ n });
    };
    const doubler = topology.bolt('doubler', each(source.shuffleGrouping(), work, { parallelism: 2 }));
    topology.bolt(
      'sink',
      each(doubler.allGrouping(), () => {}, { parallelism: 3 }),
    );
  },

  stuck(topology) {
    const source = topology.spout('source', numbers(1));
    const work = (_tuple, _out, context) => {
      context.counter('entered').add();
      context.gauge('depth').set(-1.5);
      blockUntil(context, 'gate');
    };
    topology.bolt('stuck', each(source.shuffleGrouping(), work));
  },

  misuse(topology) {
    const source = topology.spout('source', numbers(0));
    const open = (context) => {
      noteThrow(context, 'refused', () => context.counter('total').add(-1));
      noteThrow(context, 'refused', () => context.gauge('total'));
      noteThrow(context, 'refused', () => context.gauge('level').set('high'));
      noteThrow(context, 'refused', () => context.counter('labelled', { status: 200 }));
      return { execute() {} };
    };
    topology.bolt('careless', bolt(source.shuffleGrouping(), open));
  },

  logs(topology) {
    const source = topology.spout('source', numbers(1));
    const talk = (_tuple, _out, context) => {
      for (const level of ['debug', 'info', 'warn', 'error']) context.log[level]({ value: level }, 'line');
      context.log.info({ value: () => {} }, 'not plain data');
      for (let n = 0; n < 10_000; n++) note(context, 'flood', n);
    };
    topology.bolt('talker', each(source.shuffleGrouping(), talk));
  },
});
