import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { createClock, testBolt } from '../../src/testing/index.js';

const input = { word: 'string' };
const words = (...list) => list.map((word) => ({ word }));

test('emits are seen per stream, and inputs by their outcome', async () => {
  const sort = {
    output: input,
    streams: { long: { letters: 'int32' } },
    open: () => ({
      execute({ word }, out) {
        if (word === '') throw new Error('no letters');
        if (word.length > 3) out.to('long').emit({ letters: word.length });
        else out.emit({ word });
      },
    }),
  };
  const bolt = await testBolt(sort, { input });
  await bolt.send(...words('a', '', 'spout'));
  expect(bolt.emitted()).toEqual(words('a'));
  expect(bolt.emitted('long')).toEqual([{ letters: 5 }]);
  expect(bolt.acked).toEqual(words('a', 'spout'));
  expect(bolt.failed).toEqual([
    { tuple: { word: '' }, failure: { kind: 'error', component: 'bolt', message: 'no letters', attempt: 1 } },
  ]);
  expect(bolt.metrics().components.bolt).toEqual({ emitted: 2, executed: 3, acked: 2, failed: 1 });
});

test('ticks come at their multiples, and finish after a last one', async () => {
  const calls = [];
  const open = () => ({ execute() {}, tick: (_, dueMs) => calls.push(dueMs), finish: () => calls.push('finish') });
  const bolt = await testBolt({ tickMs: 1000, open }, { input, clock: createClock({ nowMs: 1_700_000_000_400 }) });
  await bolt.advance(599);
  expect(calls).toEqual([]);
  await bolt.advance(1001);
  expect(calls).toEqual([1_700_000_001_000, 1_700_000_002_000]);
  await bolt.finish();
  expect(calls.slice(2)).toEqual([1_700_000_003_000, 'finish']);
});

test('a batch lingers until it is full or its time is up', async () => {
  const batches = [];
  const open = () => ({ executeBatch: (tuples) => batches.push(tuples.map(({ word }) => word).join('')) });
  const bolt = await testBolt({ batch: { maxSize: 3, lingerMs: 50 }, open }, { input });
  await bolt.send(...words('a', 'b', 'c', 'd'));
  await bolt.advance(49);
  expect([batches, bolt.pending]).toEqual([['abc'], words('d')]);
  await bolt.advance(1);
  expect([batches, bolt.pending]).toEqual([['abc', 'd'], []]);
});

test('a bolt sleeps in virtual time, with each key in order', async () => {
  const clock = createClock();
  const open = () => ({
    async execute({ word }, out) {
      await clock.sleep(60_000);
      out.emit({ word, atMs: clock.now() });
    },
  });
  const definition = { output: { word: 'string', atMs: 'number' }, concurrency: 8, open };
  const bolt = await testBolt(definition, { input, keyBy: ['word'], clock, messageTimeoutMs: Infinity });
  await bolt.send(...words('a', 'a', 'b'));
  await bolt.finish();
  expect(bolt.emitted().map(({ word, atMs }) => `${word} ${atMs}`)).toEqual(['a 60000', 'b 60000', 'a 120000']);
});

test('a join gets its inputs by name, and what finds no partner times out', async () => {
  const open = (context) => {
    const waiting = context.state();
    return {
      execute(tagged, out) {
        const partner = waiting.get(context.keyOf(tagged));
        if (!partner) return void waiting.set(context.keyOf(tagged), out.hold());
        out.emit({ id: context.keyOf(tagged) }, [partner]);
        partner.ack();
      },
    };
  };
  const bolt = await testBolt(
    { output: { id: 'int32' }, open },
    { inputs: { order: { id: 'int32' }, payment: { order: 'int32' } }, keyBy: { order: ['id'], payment: ['order'] } },
  );
  const [paid, unpaid] = [1, 2].map((id) => ({ from: 'order', tuple: { id } }));
  await bolt.send(paid, unpaid, { from: 'payment', tuple: { order: 1 } });
  await bolt.advance(29_999);
  expect([bolt.emitted(), bolt.pending]).toEqual([[{ id: 1 }], [unpaid]]);
  await bolt.advance(7501);
  expect(bolt.failed).toMatchObject([{ tuple: unpaid, failure: { kind: 'timeout', component: 'bolt' } }]);
});

test('a task with private fields, or a frozen one, runs as it is', async () => {
  class Numberer {
    #count = 0;
    execute(_, out) {
      out.emit({ count: ++this.#count });
    }
  }
  const bolt = await testBolt({ output: { count: 'int32' }, open: () => Object.freeze(new Numberer()) }, { input });
  await bolt.send(...words('a', 'b'));
  expect(bolt.emitted()).toEqual([{ count: 1 }, { count: 2 }]);
});

describe('mistakes are refused', () => {
  const idle = { open: () => ({ execute() {} }) };
  const afterOpen = (action) => () => testBolt(idle, { input }).then(action);
  test.each([
    [() => testBolt(idle), /needs either input/],
    [() => testBolt({}, { input }), /open must be a function/],
    [() => testBolt({ open: () => ({ exec() {} }) }, { input }), /execute or executeBatch, but gave .*\{ exec/],
    [() => testBolt(idle, { input, keyBy: 'word' }), /keyBy must list fields/],
    [() => testBolt(idle, { input, keyBy: ['ward'] }), /Did you mean "word"/],
    [() => testBolt(idle, { input, clock: Date }), /must come from createClock/],
    [() => testBolt(idle, { input, treads: 2 }), /treads/],
    [afterOpen((bolt) => bolt.send({ word: 1 })), /"word"/],
    [afterOpen((bolt) => bolt.advance(-1)), /finite number from 0/],
    [afterOpen((bolt) => bolt.emitted('late')), /has no stream 'late'/],
    [afterOpen((bolt) => bolt.finish().then(() => bolt.send({ word: 'a' }))), /stop/],
  ])('mistake %#', (action, message) => expect(action()).rejects.toThrow(message));
});

test('time does not leap past work in waitUntil that waits for the real world', async () => {
  const open = (context) => ({
    execute(_tuple, out) {
      const held = out.hold();
      context.waitUntil(sleep(100).then(() => held.ack()));
    },
  });
  const bolt = await testBolt({ open }, { input });
  await bolt.send(...words('a'));
  await bolt.finish();
  expect(bolt.acked).toEqual(words('a'));
});

test('a class with a misspelt method is refused, as by start', async () => {
  class Careless {
    execute() {}
    finnish() {}
  }
  await expect(testBolt({ open: () => new Careless() }, { input })).rejects.toThrow(/finnish/);
});
