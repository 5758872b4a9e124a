// The code that runs for the word count on two executors. The numbers are places on the board, and bits of a gate.

import { expect, test, vi } from 'vitest';
import { Source } from '../../src/codec/source.js';
import { Topology } from '../../src/index.js';
import { fromIterable } from '../../src/io/index.js';
import { testTopology } from '../../src/testing/index.js';

// The harness would add a line to each emit, which no other run has.
vi.mock('../../src/testing/recorder.js', () => ({ Recorder: class {} }));

const compile = vi.spyOn(Source.prototype, 'compile');
const topology = new Topology('word-count', import.meta.url);
const lines = fromIterable({ line: 'string' }, () => [{ line: 'a spout and a bolt on two threads' }]);
const text = topology.spout('text', { ...lines, parallelism: 'auto' });
const words = topology.bolt('split', {
  inputs: [text.localOrShuffleGrouping()],
  output: { word: 'string' },
  parallelism: 'auto',
  open: () => ({ execute: ({ line }, out) => line.split(' ').map((word) => out.emit({ word })) }),
});
topology.bolt('count', { inputs: [words.fieldsGrouping('word')], parallelism: 'auto', open: () => ({ execute() {} }) });
await (await testTopology(topology, { threads: 2 })).finish();
const pieces = compile.mock.calls.map(([code]) => code);

/** The first piece of code that has all these parts. */
const generated = (...parts) => pieces.find((code) => parts.every((part) => code.includes(part)));

test('the spout emits a line: a call on its own thread, unless the other thread is worth its while', () => {
  expect(generated('function emit', '"line"')).toMatchInlineSnapshot(`
    "function emit(task, share, tuple, to) {
      if (typeof tuple !== 'object' || tuple === null) throw check.notAnObject(tuple);
      let f0 = tuple["line"];
      if (typeof f0 !== 'string') throw check.wrongType(0, f0);
      const size = f0.length;
      if (size > 5592405) check.limit(size, [f0]);
      task.lastSize = size;
      if ((task.gate & 388) !== 0 && !task.admits(size, "default", share, tuple, to))
        return noTasks;
      cells[task.at + 0]++;
      const to0 = spread.next(size);
      {
        const origin = origins[task.index];
        if (to0.remote === null) {
          const given = { "line": f0 };
          if (to0.task.gate === 0) accept(to0.task, given, share, origin);
          else to0.local.push(task, given, share, origin, size);
        } else {
          const lane = to0.remote, writer = lane.writer;
          if (lane.generation !== share.generation || lane.owner !== share.owner || lane.origin !== origin.id)
            lane.beginRun(share, origin);
          writer.string(f0);
          lane.added(task);
        }
      }
      if (spread.isTiming) spread.timed();
      return to0.ids;
    }
    return { emit, snapshot: (tuple) => ({ "line": tuple["line"] }) };"
  `);
});

test('split emits a word: a call or an encoding, by its key', () => {
  expect(generated('function emit', '"word"')).toMatchInlineSnapshot(`
    "function emit(task, share, tuple, to) {
      if (typeof tuple !== 'object' || tuple === null) throw check.notAnObject(tuple);
      let f0 = tuple["word"];
      if (typeof f0 !== 'string') throw check.wrongType(0, f0);
      const size = f0.length;
      if (size > 5592405) check.limit(size, [f0]);
      if ((task.gate & 388) !== 0 && !task.admits(size, "default", share, tuple, to))
        return noTasks;
      cells[task.at + 0]++;
      const to0 = targets[keyGroups[keyGroupOf(hash(-2128831035, f0))]];
      {
        const origin = origins[task.index];
        if (to0.remote === null) {
          const given = { "word": f0 };
          if (to0.task.gate === 0) accept(to0.task, given, share, origin);
          else to0.local.push(task, given, share, origin, size);
        } else {
          const lane = to0.remote, writer = lane.writer;
          if (lane.generation !== share.generation || lane.owner !== share.owner || lane.origin !== origin.id)
            lane.beginRun(share, origin);
          writer.string(f0);
          lane.added(task);
        }
      }
      return to0.ids;
    }
    return { emit, snapshot: (tuple) => ({ "word": tuple["word"] }) };"
  `);
});

test('count decodes the words from the other thread', () => {
  expect(generated('function feed', '"word"')).toMatchInlineSnapshot(`
    "function feed(task, inbound, limit) {
      const { reader, stopBits } = inbound;
      let done = 0;
      while (!inbound.isEmpty) {
        const { share, origin } = inbound;
        for (; inbound.left > 0; inbound.left--, done++) {
          if (done === limit || (task.gate & stopBits) !== 0) return done;
          accept(task, { "word": reader.string() }, share, origin);
        }
        inbound.endRun();
      }
      return done;
    }
    return feed;"
  `);
});

test("a bolt's execute is called, and its input acked", () => {
  expect(`${generated('class Out')}\n${generated('const execute')}`).toMatchInlineSnapshot(`
    "class Out {
      constructor(task, share, origin, tuple) {
        this.task = task;
        this.share = share;
        this.origin = origin;
        this.tuple = tuple;
        this.state = 0;
        this.index = 0;
        this.hasEmitted = false;
      }
      emit(tuple, anchors) {
        this.hasEmitted = true;
        if (anchors === undefined && this.share !== null) return route.emit(this.task, this.share, tuple, undefined);
        return super.emit(tuple, anchors);
      }
    }
    Object.setPrototypeOf(Out.prototype, BoltOut.prototype);
    return Out;
    const execute = (task, tuple, share, origin, key) => {
      const out = new Out(task, share, origin, tuple);
      const caller = cells[192];
      cells[192] = task.id;
      cells[task.at + 1]++;
      task.gate |= 1;
      try {
        const result = task.bolt.execute(tuple, out);
        if (out.state === 0 && typeof result?.then !== 'function') {
          out.share = null;
          cells[task.at + 2]++;
        } else task.afterExecute(out, result, key);
      } catch (error) {
        task.inputs.fail(out, error);
      }
      task.gate &= -2;
      cells[192] = caller;
    };
    const accept = (task, tuple, share, origin) => {
      if (task.detour === null) execute(task, tuple, share, origin, undefined);
      else task.detour.accept(tuple, share, origin);
    };
    return { Out, execute, accept };"
  `);
});
