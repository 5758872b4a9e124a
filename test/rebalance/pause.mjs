// Tasks that have something under way while a rebalance has paused the run.

import { join } from 'node:path';
import { lines } from 'waterspout/io';
import {
  bolt,
  each,
  isFirstTime,
  isOpen,
  note,
  numbers,
  outcomes,
  raise,
  scenarios,
  sleep,
  unheard,
} from '../support/scenario.mjs';

const COUNT = 100;
const HOUR_MS = 3_600_000;
const PAGE = 'x'.repeat(2 ** 16);

const addSource = (topology, options) => topology.spout('source', numbers(COUNT, { ends: false, ...options }));

/** It is replaced when "work" gets more tasks. `trouble` runs as it opens, once the gate of that name has. */
function addMover(topology, trouble) {
  const open = async (context) => {
    context.tasksOf('work');
    if (isOpen(context, 'trouble')) await trouble(context);
    return { handOver: () => null };
  };
  return topology.spout('mover', { output: { n: 'number' }, open });
}

const addWork = (topology, source, execute = () => {}) =>
  topology.bolt('work', each(source.shuffleGrouping(), execute, { restartable: true }));

export default scenarios(import.meta.url, {
  /** A window whose tick does its work in the background, or emits far more than downstream takes at once. */
  window(topology, { way }) {
    const open = (context) => {
      const held = context.state();
      const flush = async (out, inputs) => {
        await sleep(20);
        for (const input of inputs) {
          out.emit({ text: way === 'large' ? PAGE : '' }, null);
          input.ack();
          if (out.full) await out.ready();
        }
      };
      return {
        execute: (tuple, out) => void held.set(context.keyOf(tuple), out.hold()),
        tick(out) {
          const flushed = flush(out, [...held.values()]);
          held.clear();
          return way === 'large' ? flushed : context.waitUntil(flushed);
        },
      };
    };
    const input = addSource(topology).fieldsGrouping('n');
    const work = topology.bolt('work', bolt(input, open, { tickMs: HOUR_MS, output: { text: 'string' } }));
    topology.bolt(
      'sink',
      each(work.shuffleGrouping(), () => {}),
    );
  },

  /** A tuple fails during the drain, and its spout waits for room to emit it again. */
  replayed(topology) {
    const methods = (context) => ({
      ...outcomes(context),
      async fail(n, _failure, out) {
        if (out.full) await out.ready();
        out.emit({ n }, n);
      },
    });
    const source = topology.spout('source', numbers(1, { ends: false, methods }));
    addWork(topology, source, async (_tuple, _out, context) => {
      if (!isFirstTime(context, 'once')) return;
      note(context, 'busy');
      await sleep(300);
      raise('once');
    });
  },

  /** Tuples are held until the first tick after the pause, which a spout's slow `open` draws out. */
  slowOpen(topology, { pauseMs }) {
    addWork(
      topology,
      addMover(topology, (context) => sleep(pauseMs).then(() => isFirstTime(context, 'moved'))),
    );
    const open = (context) => {
      const held = [];
      const tick = () => {
        if (isOpen(context, 'moved')) for (const input of held.splice(0)) input.ack();
        else for (const input of held) input.touch();
      };
      return { execute: (_tuple, out) => void held.push(out.hold()), tick };
    };
    topology.bolt('window', bolt(addSource(topology).shuffleGrouping(), open, { tickMs: 20 }));
  },

  /** Its one call lasts until its tree has timed out. */
  stubborn(topology) {
    addWork(topology, topology.spout('source', numbers(1, { ends: false })), async (_tuple, out, context) => {
      note(context, 'busy');
      while (!out.expired) await sleep(5);
    });
  },

  neverAgain(topology) {
    addWork(
      topology,
      addMover(topology, () => raise('No source')),
    );
  },

  /** A new task has a timer that emits, and is still opening when the change is called off. */
  timer(topology) {
    const open = async (context, out) => {
      if (context.parallelism === 1) return { execute() {} };
      const timer = setInterval(() => out.emit({ n: 0 }, null), 5);
      while (!isOpen(context, 'go on')) await sleep(5);
      return { execute() {}, close: () => clearInterval(timer) };
    };
    topology.bolt('work', bolt(addSource(topology, unheard).shuffleGrouping(), open, { restartable: true }));
  },

  /** It stays in the second file until the gate "go on" opens. */
  files(topology, { folder }) {
    const definition = lines(['first', 'second'].map((name) => join(folder, name)));
    const open = (context, out) => {
      const end = out.end.bind(out);
      out.end = (error) => {
        end(error);
        note(context, 'end');
      };
      context.tasksOf('work');
      return definition.open(context, out);
    };
    const source = topology.spout('source', { ...definition, maxSpoutPending: 1, open });
    topology.spout('keeper', numbers(0, { ends: false }));
    addWork(topology, source, ({ line }, _out, context) =>
      line === 'slow' && !isOpen(context, 'go on') ? sleep(5) : null,
    );
  },
});
