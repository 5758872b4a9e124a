import { inspect } from 'node:util';
import { serialize } from 'node:v8';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { value } from '../../src/index.js';
import { StateTable } from '../../src/task/state-table.js';
import { testBolt } from '../../src/testing/index.js';
import { range } from '../support/scenario.mjs';

const ODD_KEYS = ['', '0', 0, -0, 0n, 2n ** 70n, 0.5, Number.NaN, true, false, null, undefined, {}, [], Symbol(), test];

test('it gives what a Map gives, also to an iterator that is under way', async () => {
  const key = fc.oneof(fc.constantFrom(...ODD_KEYS), fc.nat(60), fc.nat(60).map(String));
  const method = fc.constantFrom(
    'set',
    'set',
    'set',
    'get',
    'has',
    'delete',
    'delete',
    'next',
    'fill',
    'thin',
    'clear',
  );
  const property = fc.property(fc.array(fc.tuple(method, key), { maxLength: 300, size: 'max' }), (steps) => {
    const [ours, theirs] = [new StateTable(), new Map()].map((map) => {
      let iterator = map.entries();
      const actions = {
        next() {
          const step = iterator.next();
          if (step.done) iterator = map.entries();
          return step;
        },
        fill: () => range(50).map((n) => map.set(n, map.get(n) ?? n).size),
        thin: () => map.forEach((value, each) => void (value % 8 !== 0 && map.delete(each))),
        set: (each, index) => map.set(each, index).size,
      };
      const results = steps.map(([name, each], index) => (actions[name] ?? map[name]).call(map, each, index));
      return { results, keys: [...map.keys()], values: [...map.values()], size: map.size };
    });
    expect(ours).toEqual(theirs);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('it holds many keys, and gives back the room of those that go', () => {
  const state = new StateTable();
  for (const n of range(100_000)) state.set(`key ${n}`, n);
  expect(range(100_000).filter((n) => state.get(`key ${n}`) !== n)).toEqual([]);
  for (const n of range(99_999)) state.delete(`key ${n}`);
  expect([[...state], state.slots.length]).toEqual([[['key 99999', 99_999]], 16]);
});

test('it prints as a Map, and is never cloned as something else', () => {
  const state = new StateTable().set('a', 1);
  expect(inspect(state)).toBe("Map(1) { 'a' => 1 }");
  for (const clone of [structuredClone, serialize]) expect(() => clone(state)).toThrow('new Map(state)');
});

test('getOrInsert keeps what is there', () => {
  const state = new StateTable().set('a', undefined);
  const results = [state.getOrInsert('a', 1), state.getOrInsert('b', 2), state.getOrInsertComputed('c', (key) => key)];
  expect(results).toEqual([undefined, 2, 'c']);
  expect([...state.values()]).toEqual(results);
});

test('a bolt can emit its state in a value field', async () => {
  const open = (context) => ({ execute: ({ n }, out) => out.emit({ seen: context.state().set(n, true) }) });
  const bolt = await testBolt({ output: { seen: value() }, open }, { input: { n: 'int32' } });
  await bolt.send({ n: 7 });
  expect(bolt.emitted().map(({ seen }) => [...seen])).toEqual([[[7, true]]]);
});

test('entries can be deleted by their places, and room be made for more', () => {
  const state = new StateTable();
  for (const n of range(100)) state.set(n, n);
  state.delete(0);
  state.deleteWhere((place) => place % 2 === 0);
  expect([...state.keys()]).toEqual(range(49).map((n) => 2 * n + 2));
  state.reserve(1000);
  const { slots } = state;
  for (const n of range(1000)) state.set(`key ${n}`, n);
  expect([state.slots === slots, state.size, state.get(98), state.get('key 999')]).toEqual([true, 1049, 98, 999]);
});
