import {
  bolt,
  each,
  note,
  noteThrow,
  numbers,
  opened,
  outcomes,
  scenarios,
  sink,
  sleep,
  unheard,
  untracked,
} from '../support/scenario.mjs';

const never = () => new Promise(() => {});
const noting = (context, ...methods) => Object.fromEntries(methods.map((name) => [name, () => note(context, name)]));

export default scenarios(import.meta.url, {
  /** Only a tick stores, and acks, what the bolt has. */
  flushing(topology) {
    const methods = (context) => noting(context, 'activate', 'deactivate', 'close');
    const source = topology.spout('source', numbers(Infinity, { methods, maxSpoutPending: 5000 }));
    const open = (context) => {
      const held = [];
      return {
        execute: (_tuple, out) => held.push(out.hold()),
        async tick() {
          await sleep(5);
          for (const input of held.splice(0)) input.ack();
        },
        ...noting(context, 'finish', 'close'),
      };
    };
    topology.bolt('store', bolt(source.shuffleGrouping(), open, { tickMs: 2 ** 40, parallelism: 2 }));
  },

  /** One call to `nextTuple` that never returns. */
  looping(topology) {
    const open = () => ({
      async nextTuple(out) {
        for (let n = 0; ; n++) {
          out.emit({ n }, n);
          if (out.full) await out.ready();
        }
      },
    });
    const source = topology.spout('source', { output: { n: 'number' }, maxSpoutPending: 100, open });
    const work = each(source.shuffleGrouping(), () => sleep(1), { concurrency: 10 });
    topology.bolt('work', work);
  },

  endless(topology) {
    const methods = (context) => noting(context, 'activate', 'deactivate');
    const source = topology.spout('source', numbers(Infinity, { ...untracked, methods }));
    topology.bolt(
      'work',
      each(source.shuffleGrouping(), () => {}, { parallelism: 3 }),
    );
  },

  /** Its second `nextTuple` waits until it is told to stop, and then emits. */
  waiting(topology) {
    const emit = async (out, n, context) => {
      if (n === 0) return void out.emit({ n }, n);
      note(context, 'waiting');
      await new Promise((resolve) => context.signal.addEventListener('abort', resolve));
      noteThrow(context, 'emit', () => out.emit({ n }, n));
      await never();
    };
    const source = topology.spout('source', numbers(3, { emit }));
    topology.bolt(
      'sink',
      each(source.shuffleGrouping(), (_tuple, _out, context) => opened(context, 'gate')),
    );
  },

  /** It emits in `open`, and then from a timer that only `close` stops. */
  pushed(topology) {
    const open = (context, out) => {
      let n = 0;
      const push = () => [out.emit({ n }, n), n++];
      push();
      const timer = setInterval(() => noteThrow(context, 'push', push), 3);
      const close = () => {
        clearInterval(timer);
        noteThrow(context, 'last push', push);
      };
      return { ...outcomes(context), close };
    };
    const source = topology.spout('source', { output: { n: 'number' }, open });
    const slowToOpen = async (context) => {
      await sleep(20);
      return { execute: ({ n }) => note(context, 'got', n), ...noting(context, 'finish') };
    };
    topology.bolt('sink', bolt(source.shuffleGrouping(), slowToOpen));
  },

  idle(topology) {
    const open = (context, out) => {
      const polls = context.counter('polls');
      void opened(context, 'push').then(() => context.signal.aborted || out.emit({ n: 0 }, 0));
      return { nextTuple: () => polls.add(), ...outcomes(context) };
    };
    const source = topology.spout('source', { output: { n: 'number' }, open });
    topology.bolt('sink', sink(source.shuffleGrouping(), { parallelism: 50 }));
  },

  hung(topology) {
    const source = topology.spout('source', numbers(3, { maxSpoutPending: 3 }));
    const open = (context) => ({ execute: never, ...noting(context, 'finish', 'close') });
    topology.bolt('hung', bolt(source.shuffleGrouping(), open));
  },

  endlessLoop(topology) {
    const source = topology.spout('source', numbers(1, unheard));
    const spin = (_tuple, _out, context) => {
      note(context, 'spinning');
      for (;;);
    };
    topology.bolt('spinner', each(source.shuffleGrouping(), spin, { isolated: true }));
    topology.bolt(
      'lingerer',
      bolt(source.shuffleGrouping(), () => ({ execute() {}, close: never })),
    );
  },

  /** A loop waits for room that its receiver, which dies, will never give. */
  abandoned(topology) {
    const emit = async (out, _n, context) => {
      try {
        for (;;) {
          if (out.full) await out.ready();
          out.emit({ n: 0 }, null);
        }
      } catch ({ code }) {
        note(context, 'released', code);
      }
    };
    const source = topology.spout('source', numbers(1, { emit }));
    const die = (_tuple, _out, context) => opened(context, 'die').then(() => process.exit(3));
    topology.bolt('mortal', each(source.shuffleGrouping(), die, { isolated: true }));
  },
});
