import { bolt, each, note, numbers, outcomes, raise, scenarios, sleep } from '../support/scenario.mjs';

/** Emits its sum from `finish`. */
function summing(input, definition) {
  const open = (context) => {
    let sum = 0;
    return {
      execute({ n }) {
        sum += n;
      },
      async finish(out) {
        await sleep(5);
        note(context, 'finish', sum);
        out.emit({ n: sum }, null);
      },
      close: () => note(context, 'close', context.signal.aborted),
    };
  };
  return bolt(input, open, definition);
}

export default scenarios(import.meta.url, {
  /** A diamond with one long side, declared so that the order of declaration is no help. */
  sums(topology, { count }) {
    const methods = (context) => ({ close: () => note(context, 'close', context.signal.aborted) });
    const source = topology.spout('source', numbers(count, { methods, parallelism: 2 }));
    const short = topology.bolt('short', summing(source.shuffleGrouping(), { parallelism: 2 }));
    const total = topology.bolt('total', summing(short.globalGrouping()));
    const first = topology.bolt('first', summing(source.shuffleGrouping(), { parallelism: 3 }));
    const passed = topology.bolt(
      'passed',
      each(first.shuffleGrouping(), (tuple, out) => sleep(5).then(() => out.emit(tuple))),
    );
    total.addInput(topology.bolt('second', summing(passed.shuffleGrouping())).globalGrouping());
  },

  /** `finish` settles what was held: one at once, and one from a timer. */
  settlesInFinish(topology, { fails }) {
    const source = topology.spout('source', numbers(2));
    const open = () => {
      const held = [];
      let timer = null;
      const settle = (input) => [input.emit({ n: 1 }), fails ? input.fail('too late') : input.ack()];
      return {
        execute: (_tuple, out) => held.push(out.hold()),
        finish() {
          settle(held[0]);
          timer = setTimeout(settle, 30, held[1]);
        },
        // On the host, the timer would outlive a run that has failed.
        close: () => clearTimeout(timer),
      };
    };
    const holder = topology.bolt('holder', bolt(source.shuffleGrouping(), open));
    topology.bolt('total', summing(holder.shuffleGrouping()));
  },

  forgets(topology) {
    const source = topology.spout('source', numbers(1, { emit: (out, n) => out.emit({ n }, null) }));
    topology.bolt(
      'forgetful',
      each(source.shuffleGrouping(), (_tuple, out) => out.hold()),
    );
  },

  /** One method of one component throws. */
  throws(topology, { component, method, later }) {
    const wrong = later ? async () => raise('on purpose') : () => raise('on purpose');
    const spoil = (id, methods) => (id === component ? { ...methods, [method]: wrong } : methods);
    const close = (context) => () => note(context, 'close');
    const methods = (context) => spoil('source', { ...outcomes(context), close: close(context) });
    const source = topology.spout('source', numbers(3, { methods }));
    const open = (context) =>
      spoil('work', {
        execute: ({ n }) => n === 1 && raise('odd'),
        finish: () => note(context, 'finish'),
        close: close(context),
      });
    topology.bolt('work', bolt(source.shuffleGrouping(), open, { tickMs: 60_000 }));
  },

  endsBadly(topology) {
    const emit = (out, n) => (n < 100 ? out.emit({ n }, n) : out.end(new Error('disk on fire')));
    const source = topology.spout('source', numbers(Infinity, { emit }));
    const endless = topology.spout('endless', numbers(Infinity, { methods: () => ({}) }));
    topology.bolt('total', summing([source.shuffleGrouping(), endless.shuffleGrouping()]));
  },
});
