import { threadId } from 'node:worker_threads';
import {
  blockUntil,
  bolt,
  isFirstTime,
  note,
  numbers,
  opened,
  outcomes,
  raise,
  scenarios,
  sink,
  sleep,
} from '../support/scenario.mjs';

const OPENS = {
  throws: () => raise('no database'),
  rejects: async () => raise('no database'),
  'returns nothing': () => {},
  'returns both ways to execute': () => ({ execute() {}, executeBatch() {} }),
  'returns a tick with no tickMs': () => ({ execute() {}, tick() {} }),
};

/** A worker that has not joined when the start fails opens nothing, so a bad `open` first waits for the other task's. */
const second = (open) => (context) => {
  blockUntil(context, 'first');
  return open();
};

export default scenarios(import.meta.url, {
  slow(topology) {
    const source = topology.spout('source', numbers(3));
    const open = async (context) => {
      note(context, 'opening');
      await opened(context, 'gate');
      return { execute: ({ n }) => note(context, 'got', n) };
    };
    topology.bolt('slow', bolt(source.shuffleGrouping(), open));
  },

  eager(topology) {
    const open = async (context, out) => {
      for (let n = 0; n < 100; n++) {
        out.emit({ n }, n);
        if (out.full) await out.ready();
      }
      out.end();
      return outcomes(context);
    };
    topology.bolt('sink', sink(topology.spout('source', { output: { n: 'number' }, open }).shuffleGrouping()));
  },

  badOpen(topology, { way }) {
    const methods = (context) => {
      isFirstTime(context, 'first');
      return { activate: () => note(context, 'activate'), close: () => note(context, 'close') };
    };
    const source = topology.spout('source', numbers(3, { methods }));
    topology.bolt('bad', bolt(source.shuffleGrouping(), second(OPENS[way])));
  },

  /** One task fails to open while another is still at it. */
  halfOpen(topology) {
    const source = topology.spout('source', numbers(3));
    const open = async (context) => {
      isFirstTime(context, 'first');
      await sleep(200);
      return { execute() {}, close: () => note(context, 'close') };
    };
    topology.bolt('slow', bolt(source.shuffleGrouping(), open));
    topology.bolt('bad', bolt(source.shuffleGrouping(), second(OPENS.throws)));
  },

  miswired(topology, { field = 'n', secondKey = 'number' }) {
    const source = topology.spout('source', numbers(1, { fixedParallelism: true }));
    const other = topology.spout('other', numbers(0, { output: { n: secondKey } }));
    topology.bolt('sink', sink([source.fieldsGrouping(field), other.fieldsGrouping('n')]));
  },

  changing(topology) {
    topology.spout(`source of ${threadId}`, numbers(0));
  },
});
