import { openSync } from 'node:fs';
import { bolt, each, isFirstTime, numbers, raise, scenarios, unheard } from '../support/scenario.mjs';

const retry = { attempts: 100, backoffMs: 1 };

export default scenarios(import.meta.url, {
  /** Each spout has one tuple and a bolt of its own, so that the death touches no other tree. */
  fourWays(topology) {
    const ways = {
      failer: (_tuple, out) => out.hold().fail('not today'),
      thrower: () => raise('thrown'),
      keeper: (_tuple, out) => out.hold(),
      quitter: () => process.exit(9),
    };
    for (const [id, execute] of Object.entries(ways)) {
      const source = topology.spout(`${id}'s spout`, numbers(1));
      const definition = id === 'quitter' ? { isolated: true, restartable: true } : {};
      topology.bolt(id, each(source.shuffleGrouping(), execute, definition));
    }
  },

  /** With a `maxSpoutPending` of 1 it is a trickle, and otherwise a flood. */
  stream(topology, { count }) {
    const source = topology.spout('source', numbers(count, unheard));
    topology.bolt(
      'sink',
      each(source.shuffleGrouping(), () => {}),
    );
  },

  /** One allocation that V8 cannot make ends the whole process, where many small ones end only the thread. */
  growsOneArray(topology) {
    const grow = (_tuple, _out, context) => {
      if (isFirstTime(context, 'grown')) for (const kept = []; ;) kept.push(0.5);
    };
    const source = topology.spout('source', numbers(100, { retry }));
    topology.bolt('hoarder', each(source.shuffleGrouping(), grow, { restartable: true }));
  },

  /** The spout is on worker 0, and the bolt on worker 1 holds all that it gets. */
  held(topology) {
    const source = topology.spout('source', numbers(50, { ends: false, maxSpoutPending: 50 }));
    topology.bolt(
      'holder',
      each(source.shuffleGrouping(), (_tuple, out) => out.hold(), { restartable: true }),
    );
  },

  /** Every life of the bolt opens a descriptor that it never closes, acks a tuple, and exits at the next. */
  exiting(topology, { lives }) {
    const source = topology.spout('source', numbers(lives, { retry, maxSpoutPending: 1, ends: false }));
    const open = (context) => {
      openSync(process.execPath);
      return { execute: ({ n }) => n > 0 && isFirstTime(context, `${n}`) && process.exit(1) };
    };
    topology.bolt('quitter', bolt(source.shuffleGrouping(), open, { isolated: true, restartable: true }));
  },
});
