import { blockUntil, each, isOpen, numbers, opened, raise, scenarios, sleep } from '../support/scenario.mjs';

export const ODD = 'a "b"\n\\c\u001b[2J';

const trickle = () =>
  numbers(Infinity, {
    emit: (out, n) => sleep(2).then(() => out.emit({ n }, n)),
    methods: () => ({ fail() {} }),
  });

export default scenarios(import.meta.url, {
  plain(topology) {
    topology.bolt(
      'sink',
      each(topology.spout('source', trickle()).shuffleGrouping(), () => {}, { parallelism: 2 }),
    );
  },

  /** "count" can be rebalanced, and fails to open while the gate "trouble" is open. */
  movable(topology) {
    const source = topology.spout('source', { ...trickle(), restartable: true });
    const open = async (context) => {
      if (isOpen(context, 'trouble')) raise('No database');
      if (isOpen(context, 'slow')) await opened(context, 'go on');
      const seen = context.counter('seen');
      return { execute: ({ n }) => (n % 5 === 4 ? raise('Bad luck') : seen.add()) };
    };
    topology.bolt('count', { inputs: [source.fieldsGrouping('n')], restartable: true, parallelism: 2, open });
  },

  oddNames(topology) {
    const source = topology.spout(`source ${ODD}`, trickle());
    const count = (_tuple, _out, context) => {
      context.counter(`latencyMs ${ODD}`, { statusCode: ODD, status_code: '200', le: '1', [ODD]: 'x' }).add();
      context.gauge('depth_total', { name: 'mine' }).set(-Infinity);
    };
    topology.bolt(
      `sink ${ODD}`,
      each([source.fieldsGrouping('n').as('one'), source.fieldsGrouping('n').as('two')], count),
    );
  },

  slowToOpen(topology) {
    const source = topology.spout('source', trickle());
    topology.bolt('sink', {
      inputs: [source.shuffleGrouping()],
      open: (context) => opened(context, 'open').then(() => ({ execute() {} })),
    });
  },

  stalling(topology) {
    const open = (context) => {
      const stalled = context.gauge('stalled', { cause: 'the gate is shut' });
      stalled.set(1);
      opened(context, 'gate').then(() => stalled.set(0));
      return { execute() {} };
    };
    topology.bolt('sink', { inputs: [topology.spout('source', trickle()).shuffleGrouping()], parallelism: 2, open });
  },

  stuck(topology) {
    const source = topology.spout('source', numbers(1));
    topology.bolt(
      `stuck ${ODD}`,
      each(source.shuffleGrouping(), function waitForTheGate(_tuple, _out, context) {
        blockUntil(context, 'gate');
      }),
    );
  },
});
