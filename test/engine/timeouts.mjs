import { block, bolt, each, note, numbers, opened, scenarios, sleep, unheard } from '../support/scenario.mjs';

export default scenarios(import.meta.url, {
  /** Tuple 0 is held, and 1 awaited, until the gate opens. Then both are settled, one of them twice. */
  late(topology) {
    const emit = async (out, n, context) => {
      if (n === 2) await opened(context, 'more');
      note(context, 'emit', Date.now());
      out.emit({ n }, n);
    };
    const source = topology.spout('source', numbers(4, { emit }));
    const linger = async ({ n }, out, context) => {
      if (n === 1) return opened(context, 'late');
      const held = out.hold();
      if (n > 1) note(context, 'holding', n);
      void opened(context, n === 0 ? 'late' : 'last').then(() => {
        note(context, 'expired', held.expired);
        held.ack();
        held.ack();
        held.fail('after its ack');
      });
    };
    topology.bolt('slow', each(source.shuffleGrouping(), linger, { concurrency: 4 }));
  },

  touched(topology) {
    const source = topology.spout('source', numbers(2));
    const keepAlive = ({ n }, out, context) => {
      const held = out.hold();
      if (n === 0) return;
      const timer = setInterval(() => held.touch(), 10);
      void opened(context, 'enough').then(() => {
        clearInterval(timer);
        held.ack();
      });
    };
    topology.bolt('patient', each(source.shuffleGrouping(), keepAlive));
  },

  heldForTick(topology) {
    const source = topology.spout('source', numbers(1, { ends: false }));
    const open = () => {
      const held = [];
      return { execute: (_tuple, out) => held.push(out.hold()), tick: () => held.pop()?.ack() };
    };
    topology.bolt('hourly', bolt(source.shuffleGrouping(), open, { tickMs: 2 ** 40 }));
    const clock = topology.spout('clock', numbers(1));
    topology.bolt(
      'forgetful',
      each(clock.shuffleGrouping(), (_tuple, out) => out.hold()),
    );
  },

  slowSpout(topology, { stallMs, blocks }) {
    const emit = (out, n) => {
      out.emit({ n }, n);
      if (n % 2 === 1) return blocks ? block(stallMs) : sleep(stallMs);
    };
    const source = topology.spout('source', numbers(4, { emit, maxSpoutPending: 10 }));
    topology.bolt(
      'quick',
      each(source.shuffleGrouping(), () => sleep(1), { parallelism: 3 }),
    );
  },

  endless(topology) {
    const source = topology.spout('source', numbers(Infinity, { ...unheard, retry: { attempts: 100 } }));
    topology.bolt(
      'slow',
      each(source.shuffleGrouping(), () => sleep(5)),
    );
  },
});
