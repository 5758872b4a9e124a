// The topology of a soak. Each path ends in an output, where the host enters what came through it in the ledger.
//
//   orders, events -shuffle- parse -+-localOrShuffle- enrich -partialKey- batch -+-fields- tally
//                                   |                   |                        +-global- window
//                                   |   orders -fields- join                     +-all---- everyone
//                                   +-none- route -direct- aimed -custom- chosen
//   questions -shuffle- answer

import { setTimeout as sleep } from 'node:timers/promises';
import { Topology, value } from 'waterspout';
import { CARGO, isIntact, STUB, stubOf } from './cargo.mjs';
import { orders as ordersSpout } from './orders.mjs';
import { obey } from './sabotage.mjs';

export const REPLIES = 3;
/** What one tuple weighs on each path. The tasks that get a broadcast share it, and there are up to six. */
export const WEIGHT = 60;

const topology = new Topology('soak', import.meta.url);
const bolt = (id, inputs, output, open, rest) =>
  topology.bolt(id, { inputs, output, open, restartable: true, parallelism: 2, ...rest });

function checked(context, tuple, isInPlace = true) {
  const problem = !isInPlace ? 'reached the wrong task' : 'blob' in tuple && !isIntact(tuple) && 'was changed';
  if (problem) context.abort(new Error(`${tuple.source} ${tuple.n} ${problem}`));
  return tuple;
}

const taskFor = ({ n }, tasks) => tasks[n % tasks.length];

function passOnIfChosen(context) {
  const tasks = context.tasksOf(context.component);
  return {
    execute: (tuple, out) => out.emit(stubOf(checked(context, tuple, taskFor(tuple, tasks) === context.taskId))),
  };
}

const orders = topology.spout('orders', ordersSpout);
export const events = topology.input('events', { output: CARGO, retry: { attempts: 20, backoffMs: 5 } });
const questions = topology.input('questions', { output: CARGO });

const parse = bolt('parse', [orders.shuffleGrouping(), events.shuffleGrouping()], CARGO, () => ({
  execute: (tuple, out) => out.emit(tuple),
}));

const enrich = bolt(
  'enrich',
  [parse.localOrShuffleGrouping()],
  CARGO,
  () => ({
    async execute(tuple, out) {
      await (tuple.n % 8 === 0 ? sleep(tuple.n % 5) : null);
      out.emit(tuple);
      if (tuple.source === 'orders') out.to('orders').emit(stubOf(tuple));
    },
  }),
  { concurrency: 32, streams: { orders: STUB } },
);

const batch = bolt(
  'batch',
  [enrich.partialKeyGrouping('key')],
  STUB,
  (context) => ({
    executeBatch(tuples, outOf) {
      for (const [index, tuple] of tuples.entries()) outOf(index).emit(stubOf(checked(context, tuple)));
    },
  }),
  { batch: { maxSize: 64, lingerMs: 10 } },
);

/** The only isolated bolt, so task n has a thread of its own in worker n. It would not survive a death. */
const tally = bolt(
  'tally',
  [batch.fieldsGrouping('key')],
  { ...STUB, count: 'number' },
  (context) => {
    const counts = context.state();
    obey(context, `tally ${context.taskIndex}`);
    return {
      execute(tuple, out) {
        counts.set(tuple.key, (counts.get(tuple.key) ?? 0) + 1);
        out.emit({ ...tuple, count: counts.get(tuple.key) });
      },
    };
  },
  { restartable: false, isolated: true, parallelism: 1 },
);

const window = bolt(
  'window',
  [batch.globalGrouping()],
  { stubs: value() },
  (context) => {
    const [stubs, held] = [[], []];
    return {
      execute(tuple, out) {
        stubs.push(stubOf(checked(context, tuple, context.taskIndex === 0)));
        held.push(out.hold());
      },
      tick(out) {
        if (held.length > 0) out.emit({ stubs: stubs.splice(0) }, held);
        for (const input of held.splice(0)) input.ack();
      },
    };
  },
  { tickMs: 40 },
);

const everyone = bolt(
  'everyone',
  [batch.allGrouping()],
  { ...STUB, weight: 'number' },
  (context) => {
    obey(context, `worker ${context.worker}`);
    return { execute: (tuple, out) => out.emit({ ...tuple, weight: WEIGHT / context.parallelism }) };
  },
  { parallelism: 'auto' },
);

const join = bolt(
  'join',
  [orders.fieldsGrouping('n').as('raw'), enrich.stream('orders').fieldsGrouping('n').as('enriched')],
  STUB,
  (context) => {
    const waiting = new Map();
    /** Those whose partner was lost. */
    function drop(isOver) {
      for (const [id, { input }] of waiting) if (isOver(input) && waiting.delete(id)) input.fail('It has no partner');
    }
    return {
      execute({ from, tuple }, out) {
        const id = `${checked(context, tuple).n} ${tuple.play}`;
        const first = waiting.get(id);
        if (first === undefined) return void waiting.set(id, { from, input: out.hold() });
        if (first.from === from) context.abort(new Error(`The join got order ${id} twice as "${from}"`));
        waiting.delete(id);
        out.emit(stubOf(tuple), [first.input]);
        first.input.ack();
      },
      tick: () => drop((input) => input.expired),
      finish: () => drop(() => true),
    };
  },
  { tickMs: 250 },
);

const route = bolt('route', [parse.noneGrouping()], CARGO, (context) => {
  const tasks = context.tasksOf('aimed');
  return { execute: (tuple, out) => out.emitDirect(taskFor(tuple, tasks), tuple) };
});
const aimed = bolt('aimed', [route.directGrouping()], STUB, passOnIfChosen);
const chosen = bolt('chosen', [aimed.customGrouping(taskFor)], STUB, passOnIfChosen);

const answer = bolt(
  'answer',
  [questions.shuffleGrouping()],
  { ...CARGO, part: 'int32' },
  () => ({
    async execute(tuple, out) {
      await sleep(1);
      for (let part = 0; part < REPLIES; part++) out.emit({ ...tuple, part });
    },
  }),
  { concurrency: 8 },
);

export const ask = topology.rpc('ask', questions, answer);
export const receipts = topology.output('receipts', orders.stream('receipts'));
export const outputs = Object.fromEntries(
  [tally, window, everyone, join, chosen].map((end) => [end.id, topology.output(`from ${end.id}`, end)]),
);
export const RESIZABLE = [parse, enrich, batch, window, join, route, aimed, chosen, answer].map(({ id }) => id);

export default topology;
