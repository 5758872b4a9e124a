import {
  bolt,
  each,
  isFirstTime,
  note,
  numbers,
  opened,
  raise,
  relay,
  scenarios,
  sink,
  sleep,
  unheard,
  untracked,
} from '../support/scenario.mjs';

const mortal = { isolated: true, restartable: true };
const dieOnce = (context, gate = 'died') => isFirstTime(context, gate) && process.exit(7);

/** Goes on from the last tuple that was acked along with all before it. */
function resuming(count, definition, onAck = () => {}) {
  const open = (context) => {
    note(context, 'restored', context.restored);
    const acked = new Set();
    let safe = context.restored?.next ?? 0;
    let next = safe;
    return {
      nextTuple: (out) => (next < count ? out.emit({ n: next }, next++) : out.end()),
      ack(n) {
        for (acked.add(n); acked.delete(safe);) safe++;
        context.checkpoint({ next: safe });
        onAck(safe, context);
      },
    };
  };
  return { output: { n: 'number' }, restartable: true, retry: { attempts: 50, backoffMs: 1 }, ...definition, open };
}

export default scenarios(import.meta.url, {
  boltDies(topology, { spout, restartable = true }) {
    const kinds = { retrying: { retry: { attempts: 3, backoffMs: 1 } }, hearing: {}, unheard, untracked };
    const source = topology.spout('source', numbers(200, kinds[spout]));
    const open = (context) => {
      context.counter('lives').add();
      context.gauge('first life').set(isFirstTime(context, 'opened') ? 1 : 0);
      return {
        execute: ({ n }, out) => [n === 100 && dieOnce(context), out.emit({ n })],
        finish: () => note(context, 'finish'),
      };
    };
    const work = topology.bolt('work', bolt(source.shuffleGrouping(), open, { ...mortal, restartable }));
    topology.bolt('sink', sink(work.shuffleGrouping()));
    const apart = topology.spout('apart', numbers(1));
    topology.bolt(
      'waiter',
      each(apart.shuffleGrouping(), (_tuple, _out, context) => opened(context, 'died').then(() => sleep(100))),
    );
  },

  spoutDies(topology) {
    const source = topology.spout(
      'source',
      resuming(100, { isolated: true, maxSpoutPending: 10 }, (safe, context) => safe === 50 && dieOnce(context)),
    );
    topology.bolt('sink', sink(source.shuffleGrouping()));
  },

  /** Every thread has tasks of every component, and each of the bolt's tasks dies twice. */
  allDie(topology) {
    const source = topology.spout('source', resuming(3000));
    const work = ({ n }, out, context) => [
      n > 1000 && dieOnce(context, `${context.taskId} ${n > 2000}`),
      out.emit({ n }),
    ];
    const passed = topology.bolt(
      'work',
      each(source.shuffleGrouping(), work, { restartable: true, parallelism: 'auto' }),
    );
    topology.bolt('sink', sink(passed.fieldsGrouping('n'), { restartable: true, parallelism: 'auto' }));
  },

  paused(topology) {
    const open = (context) => {
      void opened(context, 'die').then(() => dieOnce(context));
      note(context, 'open');
      return { nextTuple() {}, activate: () => note(context, 'activate') };
    };
    topology.spout('source', { ...mortal, open });
  },

  failsToReopen(topology) {
    const source = topology.spout('source', numbers(1, { retry: { attempts: 9, backoffMs: 0 } }));
    const open = (context) => {
      if (!isFirstTime(context, 'opened') && isFirstTime(context, 'reopened')) raise('no connection');
      return { execute: () => dieOnce(context) };
    };
    topology.bolt('work', bolt(source.shuffleGrouping(), open, mortal));
  },

  diesInFinish(topology) {
    const source = topology.spout('source', numbers(1));
    topology.bolt(
      'work',
      bolt(source.shuffleGrouping(), () => ({ execute() {}, finish: () => process.exit(0) }), mortal),
    );
  },

  /** "culprit" shares its thread with "innocent". */
  stray(topology, { way, restartable }) {
    const source = topology.spout('source', numbers(1, { restartable, ends: false }));
    const throwing = () => raise('astray');
    const ways = {
      'throws in a timer': () => setTimeout(throwing),
      'rejects in a timer': () => setTimeout(async () => sleep(1).then(throwing)),
      'throws in a timer set by a timer': () => setImmediate(() => setInterval(throwing, 1)),
      'drops a rejected promise': () => void Promise.resolve().then(throwing),
    };
    topology.bolt('innocent', relay(source.allGrouping(), { restartable, parallelism: 'auto' }));
    topology.bolt(
      'culprit',
      each(source.shuffleGrouping(), (_tuple, _out, context) => isFirstTime(context, 'strayed') && ways[way](), {
        restartable,
      }),
    );
  },
});
