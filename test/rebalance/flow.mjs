import { lines } from 'waterspout/io';
import { bolt, each, isFirstTime, isOpen, note, opened, raise, scenarios, sleep } from '../support/scenario.mjs';
import { counter, endless } from './parts.mjs';

const FIELDS = { n: 'number', key: 'string', from: 'int32' };

/** source → pass → count. Each of `params` changes one definition, or what its tasks do. */
function chain(topology, { source: ofSource, pass: ofPass, count: ofCount, trouble }) {
  const isReplacing = (context) => isOpen(context, 'trouble');
  const spout = endless({ parallelism: 2, ...ofSource });
  const source = topology.spout('source', {
    ...spout,
    open(context, out) {
      if (trouble === 'spout open' && isReplacing(context) && isFirstTime(context, 'once')) raise('No source');
      return spout.open(context, out);
    },
  });
  const openPass = async (context) => {
    note(context, 'open');
    if (isReplacing(context)) {
      if (trouble === 'bolt open') raise('No database');
      if (trouble === 'slow open') await opened(context, 'go on');
      if (trouble === 'exit in open') process.exit(3);
    }
    return {
      execute: (tuple, out) => out.emit(tuple),
      close() {
        note(context, 'close');
        if (trouble === 'bolt close' && isReplacing(context)) raise('No flush');
      },
    };
  };
  const definition = { output: FIELDS, restartable: true, parallelism: 'auto', ...ofPass };
  const pass = topology.bolt('pass', bolt(source.fieldsGrouping('key'), openPass, definition));
  topology.bolt('count', bolt(pass.fieldsGrouping('key'), counter, { parallelism: 'auto', ...ofCount }));
}

export default scenarios(import.meta.url, {
  chain,

  /** Its spout takes no notice of a pause, and its bolt settles each input from a timer. */
  timers(topology) {
    const source = topology.spout('source', {
      output: FIELDS,
      open(context, out) {
        let n = 0;
        const timer = setInterval(() => {
          if (!isOpen(context, 'end')) return out.emit({ n, key: `key ${n % 97}`, from: 0 }, n++);
          clearInterval(timer);
          note(context, 'total', n);
          out.end();
        }, 1);
        return {};
      },
    });
    const later = (tuple, out) => {
      const held = out.hold();
      setTimeout(() => {
        held.emit(tuple);
        held.ack();
      }, 3);
    };
    const pass = topology.bolt(
      'pass',
      each(source.fieldsGrouping('key'), later, { output: FIELDS, restartable: true }),
    );
    topology.bolt('count', bolt(pass.fieldsGrouping('key'), counter));
  },

  direct(topology, { restartable }) {
    const source = topology.spout('source', endless());
    const route = (context) => {
      const tasks = context.tasksOf('sink');
      return { execute: (tuple, out) => out.emitDirect(tasks[tuple.n % tasks.length], tuple) };
    };
    const router = topology.bolt('router', bolt(source.shuffleGrouping(), route, { restartable }));
    const openSink = (context) => {
      const got = context.counter('got');
      let isFirst = true;
      return {
        execute() {
          got.add();
          if (isFirst) note(context, 'first', `${context.taskIndex} of ${context.parallelism}`);
          isFirst = false;
        },
      };
    };
    topology.bolt('sink', bolt(router.directGrouping(), openSink, { restartable: true }));
  },

  /** It takes a line in each millisecond, until the gate "go on" opens. */
  file(topology, { folder }) {
    const text = topology.spout('text', lines(`${folder}/text`, { parallelism: 2, maxSpoutPending: 5 }));
    const take = ({ line }, _out, context) => {
      note(context, 'line', line);
      return isOpen(context, 'go on') ? undefined : sleep(1);
    };
    topology.bolt('take', each(text.shuffleGrouping(), take, { restartable: true }));
  },

  /** Its bolt kills its thread once, at the moment that `when` names. */
  deaths(topology, { when }) {
    const source = topology.spout('source', endless({ retry: { attempts: 9, backoffMs: 1 } }));
    const open = (context) => ({
      execute({ n }) {
        if (n % 10 === 0 && isOpen(context, 'trouble') && when === 'execute' && isFirstTime(context, 'once'))
          process.exit(3);
      },
      close() {
        if (isOpen(context, 'trouble') && when === 'close' && isFirstTime(context, 'once')) process.exit(3);
      },
    });
    topology.bolt('work', bolt(source.shuffleGrouping(), open, { restartable: true, isolated: true }));
  },

  calls(topology) {
    const requests = topology.input('requests', { output: { n: 'number' } });
    const double = async ({ n }, out) => {
      await sleep(n % 5);
      out.emit({ n: n * 2 });
    };
    const definition = { restartable: true, concurrency: 20 };
    const work = topology.bolt('work', each(requests.shuffleGrouping(), double, definition));
    topology.rpc('double', requests, work);
  },

  /** It never returns from its first input. */
  stuck(topology) {
    const source = topology.spout('source', endless());
    const wait = (_tuple, _out, context) => opened(context, 'go on');
    topology.bolt('work', each(source.shuffleGrouping(), wait, { restartable: true }));
  },
});
