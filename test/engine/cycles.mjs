import { block, bolt, each, isFirstTime, note, numbers, raise, scenarios, unheard } from '../support/scenario.mjs';

export default scenarios(import.meta.url, {
  /** Each hop doubles the tuples, until the fifth. "ping" stalls once. */
  pingPong(topology, { count, tracked }) {
    const output = { hops: 'int32', text: 'string' };
    const emit = (out, n) => out.emit({ hops: 0, text: 'x'.repeat(100) }, tracked ? n : null);
    const source = topology.spout('source', numbers(count, { ...unheard, output, emit, maxSpoutPending: count }));
    const open = (context) => {
      let executed = 0;
      return {
        execute({ hops, text }, out) {
          if (++executed === 100 && isFirstTime(context, 'stalled')) block(150);
          if (hops < 5) for (const _ of [0, 1]) out.emit({ hops: hops + 1, text });
        },
      };
    };
    const ping = topology.bolt('ping', bolt(source.shuffleGrouping(), open, { output, parallelism: 2 }));
    ping.addInput(
      topology.bolt('pong', bolt(ping.shuffleGrouping(), open, { output, parallelism: 2 })).shuffleGrouping(),
    );
  },

  /** A bolt that feeds itself, deeper than any stack. */
  countdown(topology) {
    const source = topology.spout('source', numbers(2, { emit: (out, n) => out.emit({ n: 30_000 + n / 2 }, n) }));
    const step = ({ n }, out) => (n >= 1 ? out.emit({ n: n - 1 }) : n > 0 && raise('not whole'));
    const loop = topology.bolt('loop', each(source.shuffleGrouping(), step));
    loop.addInput(loop.localOrShuffleGrouping());
  },

  /** What `finish` emits goes round the cycle before it leaves. */
  finishing(topology) {
    const source = topology.spout('source', numbers(0));
    const open = (context) => ({
      execute: ({ n }, out) => (n > 0 ? out.emit({ n: n - 1 }) : out.to('exit').emit({ n })),
      finish: (out) => [note(context, 'finish'), out.emit({ n: 10 }, null)],
    });
    const definition = { streams: { exit: { n: 'number' } }, parallelism: 2 };
    const ping = topology.bolt('ping', bolt(source.shuffleGrouping(), open, definition));
    const pong = topology.bolt('pong', bolt(ping.shuffleGrouping(), open, definition));
    ping.addInput(pong.shuffleGrouping());
    const last = (context) => ({ execute: () => note(context, 'got'), finish: () => note(context, 'finish') });
    topology.bolt(
      'last',
      bolt(
        [ping, pong].map((each) => each.stream('exit').shuffleGrouping()),
        last,
      ),
    );
  },

  /** A call in a cycle emits a great deal, and awaits `ready` as it should. */
  patient(topology) {
    const source = topology.spout('source', numbers(4));
    const fanOut = async ({ n }, out) => {
      for (let sent = 0; n >= 0 && sent < 5000; sent++) {
        if (out.full) await out.ready();
        out.emit({ n: -1 });
      }
    };
    const loop = topology.bolt('loop', each(source.shuffleGrouping(), fanOut, { parallelism: 2 }));
    loop.addInput(loop.shuffleGrouping());
  },

  explosion(topology) {
    const source = topology.spout('source', numbers(1, unheard));
    const loop = topology.bolt(
      'loop',
      each(source.shuffleGrouping(), (tuple, out) => [out.emit(tuple), out.emit(tuple)], { parallelism: 2 }),
    );
    loop.addInput(loop.shuffleGrouping());
  },
});
