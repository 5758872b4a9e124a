// Every scenario has the input "in". Those with an rpc call it "ask", and those with an output call it "out".

import { AsyncLocalStorage } from 'node:async_hooks';
import { value } from 'waterspout';
import {
  blockUntil,
  bolt,
  each,
  isFirstTime,
  note,
  numbers,
  opened,
  raise,
  range,
  relay,
  scenarios,
  unheard,
} from '../support/scenario.mjs';

export const IN = { id: 'in' };
export const OUT = { id: 'out' };
export const ASK = { name: 'ask' };
export const storage = new AsyncLocalStorage();

const inputOf = (topology, params) => topology.input('in', { output: { n: 'number' }, ...params.input });

/** An input, the bolt "work" that `define` makes of it, and an rpc. */
const served = (define) => (topology, params) => {
  const input = inputOf(topology, params);
  topology.rpc('ask', input, topology.bolt('work', define(input.shuffleGrouping(), params)));
  return input;
};

/** Fails a negative tuple in its first -n attempts. */
const flaky = served((input) =>
  bolt(input, (context) => {
    const attempts = new Map();
    return {
      execute({ n }, out) {
        const attempt = (attempts.get(n) ?? 0) + 1;
        attempts.set(n, attempt);
        note(context, 'got', n);
        out.emit({ n: attempt });
        if (attempt <= -n) throw Object.assign(new Error(`attempt ${attempt} failed`), { code: 'FLAKY' });
      },
    };
  }),
);

/** Holds inputs until it has two, and answers with one tuple that is anchored to both. */
function pairing(inputs) {
  return bolt(inputs, () => {
    let held = null;
    return {
      execute(tuple, out) {
        if (held === null) {
          held = out.hold();
          return;
        }
        out.emit(tuple, [held]);
        held.ack();
        held = null;
      },
    };
  });
}

export default scenarios(import.meta.url, {
  echo: served((input) => relay(input, { parallelism: 3 })),
  countUp: served((input) =>
    each(input, ({ n }, out) => {
      for (let reply = 0; reply < n; reply++) out.emit({ n: reply });
    }),
  ),
  gated: served((input) =>
    each(input, async (tuple, out, context) => {
      note(context, 'got', tuple.n);
      out.emit(tuple);
      await opened(context, 'go');
    }),
  ),
  blocked: served((input) => each(input, (_tuple, _out, context) => blockUntil(context, 'go'))),
  marking: served((input) => each(input, (_tuple, _out, context) => isFirstTime(context, 'executed'))),
  dying: served((input, { restartable }) =>
    each(
      input,
      async (tuple, out, context) => {
        await opened(context, 'go');
        if (tuple.n < 0) process.exit(1);
        out.emit(tuple);
      },
      { restartable },
    ),
  ),
  context: served((input) => each(input, async (_tuple, out) => out.emit({ n: storage.getStore() ?? -1 }))),
  flaky,
  lettered(topology, params) {
    const letters = flaky(topology, params).deadLetters.shuffleGrouping();
    const store = ({ tuple, failure }, _out, context) => note(context, 'letter', [tuple.n, failure.attempt]);
    topology.bolt('letters', each(letters, store));
  },
  paired: served(pairing),
  pairedAcrossRpcs(topology, params) {
    const inputs = [inputOf(topology, params), topology.input('other', { output: { n: 'number' } })];
    const pairs = topology.bolt('work', pairing(inputs.map((input) => input.shuffleGrouping())));
    topology.rpc('ask', inputs[0], pairs);
    topology.rpc('other', inputs[1], pairs);
  },
  splitAndJoin(topology, params) {
    const input = inputOf(topology, params);
    const halves = ['left', 'right'].map((id) => topology.bolt(id, relay(input.shuffleGrouping())).shuffleGrouping());
    topology.rpc('ask', input, topology.bolt('work', pairing(halves)));
  },
  batching(topology, params) {
    const input = inputOf(topology, params);
    const open = (context) => ({
      async executeBatch(tuples, outOf) {
        note(context, 'batch', tuples.length);
        await null;
        for (const index of range(tuples.length).reverse())
          for (const part of [0, 0.5]) outOf(index).emit({ n: tuples[index].n + part });
      },
    });
    const definition = { parallelism: 2, concurrency: 3, batch: { maxSize: 100, lingerMs: 1 } };
    const batches = topology.bolt('work', bolt(input.shuffleGrouping(), open, definition));
    topology.rpc('ask', input, topology.bolt('relay', relay(batches.shuffleGrouping(), { parallelism: 2 })));
  },
  /** Replies with the request's data, `copies` times. */
  copies(topology) {
    const input = topology.input('in', { output: { data: value(), copies: 'number' } });
    const copy = async ({ data, copies }, out) => {
      for (let sent = 0; sent < copies; sent++) {
        out.emit({ data });
        if (out.full) await out.ready();
      }
    };
    const definition = { output: { data: value() }, concurrency: 4 };
    topology.rpc('ask', input, topology.bolt('work', each(input.shuffleGrouping(), copy, definition)));
  },
  /** Three tasks each send `count` replies, so that no one thread need see all of them. */
  fanOut(topology, params) {
    const input = inputOf(topology, params);
    const reply = ({ n }, out) => range(n).map(() => out.emit({ n }));
    topology.rpc('ask', input, topology.bolt('work', each(input.allGrouping(), reply, { parallelism: 3 })));
  },
  piped(topology, params) {
    const check = (tuple, out) => (tuple.n < 0 ? raise('negative') : out.emit(tuple));
    topology.output('out', topology.bolt('work', each(inputOf(topology, params).shuffleGrouping(), check)));
  },
  produced(topology, { count }) {
    topology.output('out', topology.spout('source', numbers(count, unheard)));
  },
});
