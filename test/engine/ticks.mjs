import {
  bolt,
  each,
  isFirstTime,
  note,
  noteThrow,
  numbers,
  opened,
  raise,
  scenarios,
  sink,
  sleep,
  unheard,
  untracked,
} from '../support/scenario.mjs';

const NEVER_MS = 2 ** 40;

/** Holds its inputs, and at each tick emits their sum, anchored to them all. */
function windowed(input, definition, beforeEmit = () => {}) {
  const open = (context) => {
    let [held, sum] = [[], 0];
    return {
      execute({ n }, out) {
        held.push(out.hold());
        sum += n;
      },
      tick(out) {
        const [inputs, n] = [held, sum];
        [held, sum] = [[], 0];
        if (inputs.length === 0) return;
        if (beforeEmit(context) === 'fail') return inputs.forEach((input) => void input.fail('not stored'));
        out.emit({ n }, inputs);
        for (const input of inputs) input.ack();
      },
    };
  };
  return bolt(input, open, { tickMs: NEVER_MS, ...definition });
}

export default scenarios(import.meta.url, {
  /** Its calls are async and never run out, and a tick takes longer than tickMs. */
  busy(topology) {
    const source = topology.spout('source', numbers(Infinity, unheard));
    const open = (context) => {
      const running = { execute: 0, tick: 0 };
      const call = async (method, durationMs) => {
        if (running.tick > 0 || (method === 'tick' && running.execute > 0)) note(context, 'overlap', method);
        running[method]++;
        await sleep(durationMs);
        running[method]--;
      };
      return {
        execute: () => call('execute', 2),
        tick(_out, dueMs) {
          note(context, 'tick', { dueMs, atMs: Date.now() });
          return call('tick', 50);
        },
      };
    };
    topology.bolt('ticker', bolt(source.shuffleGrouping(), open, { tickMs: 20, concurrency: 8 }));
  },

  backedUp(topology) {
    const source = topology.spout('source', numbers(Infinity, untracked));
    const open = (context) => ({
      execute: (tuple, out) => out.emit(tuple),
      tick(out) {
        if (out.full) noteThrow(context, 'tick', () => out.emit({ n: 0 }));
      },
    });
    const ticker = topology.bolt('ticker', bolt(source.shuffleGrouping(), open, { tickMs: 5 }));
    topology.bolt(
      'stuck',
      each(ticker.shuffleGrouping(), (_tuple, _out, context) => opened(context, 'gate')),
    );
  },

  throwing(topology) {
    const source = topology.spout('source', numbers(0, { ends: false }));
    const open = () => ({ execute() {}, tick: () => raise('bad tick') });
    topology.bolt('ticker', bolt(source.shuffleGrouping(), open, { tickMs: 5 }));
  },

  /** Two windows in a row. `delayed` puts a bolt before them that passes its inputs on from a timer. */
  windows(topology, { delayed, flaky }) {
    let stream = topology.spout('source', numbers(100, { retry: { attempts: 3, backoffMs: 5 } }));
    const delay = (tuple, out) => {
      const held = out.hold();
      setTimeout(() => [held.emit(tuple), held.ack()], 50);
    };
    if (delayed) stream = topology.bolt('delay', each(stream.shuffleGrouping(), delay));
    const first = topology.bolt('first', windowed(stream.shuffleGrouping(), { parallelism: 3 }));
    const failOnce = (context) => flaky && isFirstTime(context, 'failed') && 'fail';
    const second = topology.bolt('second', windowed(first.globalGrouping(), {}, failOnce));
    topology.bolt('sink', sink(second.shuffleGrouping()));
  },

  /** Emits at every tick, whether or not it has had input. */
  chatty(topology) {
    const source = topology.spout('source', numbers(10));
    const open = () => ({ execute() {}, tick: (out) => out.emit({ n: 0 }, null) });
    const first = topology.bolt('first', bolt(source.shuffleGrouping(), open, { tickMs: 1, parallelism: 2 }));
    const second = topology.bolt('second', bolt(first.shuffleGrouping(), open, { tickMs: 1 }));
    topology.bolt(
      'slow',
      each(second.shuffleGrouping(), () => sleep(3)),
    );
  },
});
