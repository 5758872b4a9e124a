// New tasks that do something as they open. Each spout asks for the tasks of "sink", so a change of those replaces it.

import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bolt, each, isFirstTime, isOpen, note, opened, raise, range, scenarios, sleep } from '../support/scenario.mjs';

const FIELDS = { n: 'int32' };

/** From 1. */
function lifeOf(context) {
  const path = join(context.params.folder, `lives of ${context.component}`);
  appendFileSync(path, 'x');
  return readFileSync(path).length;
}

/** `open` also gets the number of its life. */
function addSource(topology, open, definition = {}, id = 'source') {
  return topology.spout(id, {
    output: FIELDS,
    restartable: true,
    ...definition,
    open(context, out) {
      context.tasksOf('sink');
      return open(context, out, lifeOf(context));
    },
  });
}

const addSink = (topology, input, execute = () => {}) =>
  topology.bolt('sink', each(input, execute, { restartable: true }));

/** With the param `isUndone`, a spout whose second life fails to open once the gate "fail" does. */
function addSpoiler(topology, { isUndone }) {
  const open = (context, _out, life) => (life === 2 ? opened(context, 'fail').then(() => raise('No source')) : {});
  if (isUndone) addSource(topology, open, {}, 'spoiler');
}

export default scenarios(import.meta.url, {
  /** Each life sends one tuple to every sink. Those for the sinks that a change adds fail once. */
  greeting(topology, params) {
    const greet = (context, out) => {
      const sinks = context.tasksOf('sink');
      for (const [index, n] of sinks.entries()) {
        if (params.isCustom) out.emit({ n }, index);
        else out.emitDirect(n, { n }, index);
      }
      note(context, 'greeted');
      return { ack: (index) => note(context, 'ack', index), handOver: () => null };
    };
    const source = addSource(topology, greet, { retry: { backoffMs: 1, attempts: 2 } });
    const failAdded = ({ n }, _out, context) =>
      n !== context.tasksOf('sink')[0] && isFirstTime(context, `${n}`) && raise('once');
    addSink(topology, params.isCustom ? source.customGrouping(({ n }) => n) : source.directGrouping(), failAdded);
    addSpoiler(topology, params);
  },

  polite(topology) {
    const open = async (context, out) => {
      for (const n of range(3)) {
        out.emit({ n }, n);
        if (out.full) await out.ready();
      }
      out.reject({ n: -1 }, -1, new Error('Unreadable'));
      return { fail: () => note(context, 'fail'), handOver: () => null };
    };
    addSink(topology, addSource(topology, open).shuffleGrouping());
  },

  /** Its second life ends as it opens. The others emit one tuple when the gate "go on" opens. */
  ending(topology, params) {
    const open = (context, out, life) => {
      if (life === 2) out.end(params.error);
      if (life === 2 && params.throws) raise('No source');
      note(context, 'open');
      let isDone = false;
      const nextTuple = () => {
        if (isDone || !isOpen(context, 'go on')) return;
        isDone = true;
        out.emit({ n: life }, life);
      };
      return { nextTuple, ack: (id) => note(context, 'ack', id), handOver: () => null };
    };
    addSink(topology, addSource(topology, open).shuffleGrouping());
    addSpoiler(topology, params);
  },

  /** Its second life is in `open`, with a timer that emits, until the gate "late" opens. Each life checkpoints its number. */
  late(topology, params) {
    const open = async (context, out, life) => {
      const timer = life === 2 && setInterval(() => out.emit({ n: 0 }, null), 5);
      context.signal.addEventListener('abort', () => note(context, 'aborted', life));
      note(context, 'opening', { life, restored: context.restored ?? 0 });
      while (life === 2 && !isOpen(context, 'late')) await sleep(5);
      clearInterval(timer);
      context.checkpoint(life);
      return { close: () => note(context, 'closed', life) };
    };
    addSink(topology, addSource(topology, open).shuffleGrouping());
    addSpoiler(topology, params);
  },

  /** It has no `handOver`, and message ids that are not plain data. */
  ownIds(topology, params) {
    const open = (context, out, life) => {
      const id = new URL(`life:${life}`);
      const hear = (event) => (given) => note(context, event, [life, given === id]);
      context.checkpoint(life);
      out.emit({ n: life }, id);
      note(context, 'open', context.restored ?? 0);
      return { ack: hear('ack'), fail: hear('fail') };
    };
    addSink(topology, addSource(topology, open).shuffleGrouping());
    addSpoiler(topology, params);
  },

  /** A second task of "picky" emits an untracked tuple, and fails to open. */
  bolts(topology) {
    const source = addSource(topology, () => ({}));
    const beat = (context, out) => {
      const isNew = context.parallelism > 1;
      if (isNew) setInterval(() => out.emit({ n: 0 }, null), 5).unref();
      return { execute() {} };
    };
    const picky = (context, out) => {
      if (context.taskIndex === 0) return { execute() {} };
      out.emit({ n: 0 }, null);
      raise('No database');
    };
    const mortal = (context) => {
      note(context, 'open');
      const exit = () => isOpen(context, 'die') && isFirstTime(context, 'once') && process.exit(7);
      const timer = setInterval(exit, 5);
      return { execute() {}, close: () => clearInterval(timer) };
    };
    const definition = { restartable: true, output: FIELDS };
    topology.bolt('beat', bolt(source.shuffleGrouping(), beat, definition));
    topology.bolt('picky', bolt(source.shuffleGrouping(), picky, definition));
    topology.bolt('sink', bolt(source.shuffleGrouping(), mortal, { ...definition, isolated: true }));
  },
});
