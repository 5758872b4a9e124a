// What is still going on while a run drains, finishes or loses a thread.

import { fromIterable } from 'waterspout/io';
import {
  bolt,
  each,
  isFirstTime,
  isOpen,
  note,
  numbers,
  opened,
  outcomes,
  raise,
  scenarios,
  sleep,
  unheard,
} from '../support/scenario.mjs';

const FIELDS = { n: 'number' };

/** Its `finish` opens the gate "finishing", and lasts long enough for others to act on that. */
function addReport(topology, from) {
  const open = (context) => ({
    execute: () => note(context, 'got'),
    async finish() {
      isFirstTime(context, 'finishing');
      await sleep(300);
    },
  });
  topology.bolt('report', bolt(from.shuffleGrouping(), open));
}

export default scenarios(import.meta.url, {
  lateItem(topology) {
    const items = async function* (context) {
      yield { n: 0 };
      await opened(context, 'finishing');
      yield { n: 1 };
    };
    addReport(topology, topology.spout('source', fromIterable(FIELDS, items)));
  },

  lateTick(topology) {
    const source = topology.spout('source', numbers(1));
    const open = (context) => ({
      execute() {},
      tick: (out) => isOpen(context, 'finishing') && out.emit({ n: 0 }, null),
    });
    addReport(topology, topology.bolt('window', bolt(source.shuffleGrouping(), open, { tickMs: 10 })));
  },

  /** Its `nextTuple` is waiting for input when a tuple fails during the stop. */
  lateFail(topology) {
    const emit = (out, n) => (n === 0 ? out.emit({ n }, n) : new Promise(() => {}));
    const methods = (context) => ({
      ...outcomes(context),
      deactivate: () => void isFirstTime(context, 'stopping'),
      async fail(n, _failure, out) {
        if (out.full) await out.ready();
        out.emit({ n }, n);
      },
    });
    const source = topology.spout('source', numbers(2, { emit, methods, maxSpoutPending: 2 }));
    const failOnce = async (_tuple, _out, context) => {
      note(context, 'got');
      await opened(context, 'stopping');
      if (isFirstTime(context, 'once')) raise('once');
    };
    topology.bolt('work', each(source.shuffleGrouping(), failOnce));
  },

  /** One endless `nextTuple`, some of whose tuples are always in an async `fail`. */
  endlessLoop(topology) {
    const emit = async (out) => {
      for (let n = 0; ; n++) {
        if (out.full) await out.ready();
        out.emit({ n }, n);
      }
    };
    const source = topology.spout(
      'source',
      numbers(1, { emit, methods: () => ({ fail: () => sleep(50) }), maxSpoutPending: 10 }),
    );
    topology.bolt(
      'work',
      each(source.shuffleGrouping(), () => sleep(1).then(() => raise('always'))),
    );
  },

  /** The first tuple's dead letter is being stored when the second ends another thread. */
  letterAndDeath(topology) {
    const emit = async (out, n, context) => {
      if (n === 1) await opened(context, 'storing');
      out.emit({ n }, n);
    };
    const source = topology.spout('source', numbers(2, { ...unheard, emit }));
    const crash = ({ n }) => (n === 0 ? raise('Bad record') : process.exit(1));
    topology.bolt('work', each(source.shuffleGrouping(), crash, { isolated: true, restartable: true }));
    const store = async ({ tuple }, _out, context) => {
      if (isFirstTime(context, 'storing')) await opened(context, 'stored');
      note(context, 'stored', tuple.n);
    };
    topology.bolt('graveyard', each(source.deadLetters.shuffleGrouping(), store));
  },

  unheardOutput(topology) {
    const open = async (context, out) => {
      out.emit({ n: 0 }, 0);
      await opened(context, 'go on');
      return {};
    };
    topology.output('results', topology.spout('source', { output: FIELDS, open }));
  },
});
