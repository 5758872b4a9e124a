import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { value } from '../../src/codec/fields.js';
import { UnsupportedValue } from '../../src/codec/value/index.js';
import { MAX_DEPTH } from '../../src/codec/value/unsupported.js';
import { anyValue, expectSame, placement } from './arbitraries.js';
import { edgeOf, refusal, valueEdge } from './edge.js';

const edge = valueEdge();

function expectArrivesAs(x, expected) {
  expectSame(edge.send([{ x }]), [{ x: expected }]);
  expectSame(edge.copy({ x }), { x: expected });
}

function expectRefused(x, problem) {
  for (const route of edge.routes) expect(() => route({ x })).toThrow(refusal('INVALID_TUPLE', `field "x" ${problem}`));
}

test('any value arrives unchanged', async () => {
  await fc.assert(
    fc.property(fc.array(fc.record({ x: anyValue }, { noNullPrototype: true })), placement, (tuples, where) => {
      expectSame(edge.send(tuples, where), tuples);
      expectSame(tuples.map(edge.copy), tuples);
    }),
  );
});

test("another realm's values arrive as this realm's", () => {
  const make = () => ({ list: [1, { a: 2 }], map: new Map([[1, new Set([new Date(5)])]]), bytes: Uint8Array.of(1) });
  expectArrivesAs(runInNewContext(`(${make})()`), make());
});

test('only own enumerable string keys of objects travel, and only the elements of arrays', () => {
  expectArrivesAs(Object.defineProperty({ a: 1, [Symbol('s')]: 2 }, 'hidden', { value: 3 }), { a: 1 });
  expectArrivesAs(Object.assign(new Array(9).fill(1), { at: 5 }), new Array(9).fill(1));
});

test('an object that is reached twice arrives as two', () => {
  const twice = { a: 1 };
  const [first, second] = edge.copy({ x: [twice, twice] }).x;
  expect(first).toEqual(second);
  expect(first).not.toBe(second);
});

describe('a refusal', () => {
  test.each([
    ['a function', () => {}],
    ['a symbol', Symbol('s')],
    ['an instance of Point', new (class Point {})()],
    ['an instance of List', new (class List extends Array {})()],
    ['an instance of Cache', new (class Cache extends Map {})()],
    ['an instance of Pixels', new (class Pixels extends Uint8Array {})()],
    ['an instance of Object', runInNewContext('new (class Object {})()')],
    ['an instance of Map', runInNewContext('const Real = Map; new (class Map extends Real {})()')],
    ['an instance of Date', Object.create(Date.prototype)],
    ['an instance of Array', Object.create(Array.prototype)],
    ['an instance of Float64Array', new Float64Array(1)],
    ['an instance of ArrayBuffer', new ArrayBuffer(1)],
    ['an instance of String', Object('boxed')],
    ['an instance of RegExp', /a/],
    ['an instance of Error', new Error('e')],
    ['an instance of Promise', Promise.resolve()],
    ['an object with an unusual prototype', Object.create({ inherited: 1 })],
    ['an object with an unusual prototype', Object.setPrototypeOf([], null)],
  ])('names %s', (found, item) => {
    expectRefused(item, `holds ${found}; a value() takes only plain objects`);
    expectRefused({ a: [0, 1, 2, item] }, `holds ${found} at .a[3]; a value() takes only`);
  });

  test('gives the path through keys, Maps and Sets', () => {
    const inner = new Map([[new Set([1, Symbol('s')]), 0]]);
    const x = { 'a b': new Map().set(0, 0).set(1, inner) };
    expectRefused(x, 'holds a symbol at ["a b"].values()[1].keys()[0].values()[1];');
  });

  test.each([2, 20])('names a hole after %i numbers', (count) => {
    const list = new Array(count + 1).fill(1, 0, count);
    expectRefused({ list }, `holds an array with a hole at index ${count} at .list; fill it`);
  });

  test.each([0, 1_000_000])('names a cycle that also holds %i characters', (length) => {
    const parent = { text: 'x'.repeat(length), children: [] };
    parent.children.push({ parent });
    expectRefused({ parent }, 'holds a circular reference at .parent.children[0].parent;');
  });

  test.each([
    ['arrays', (inner) => [inner]],
    ['objects', (inner) => ({ inner })],
    ['Maps', (inner) => new Map([[0, inner]])],
    ['Sets', (inner) => new Set([inner])],
  ])('comes just past MAX_DEPTH levels of %s', (_, wrap) => {
    const nested = (levels) => Array.from({ length: levels }).reduce(wrap, 0);
    expect(edge.routes.map((route) => edge.size(route({ x: nested(MAX_DEPTH) })))).toEqual(
      new Array(3).fill(edge.size({ x: nested(MAX_DEPTH) })),
    );
    for (const levels of [MAX_DEPTH + 1, 100_000])
      expectRefused(nested(levels), 'holds more than 256 levels of nesting');
  });
});

describe('a getter that changes after the check', () => {
  function changing(later) {
    let readings = 0;
    return {
      text: 'long enough to go in the text',
      get item() {
        return readings++ === 0 ? 1 : later();
      },
    };
  }
  const circular = [];
  circular.push(circular);

  test.each([
    ['throws', RangeError, () => new Array(-1)],
    ['gives a function', UnsupportedValue, () => () => {}],
    ['gives a cycle', UnsupportedValue, () => circular],
  ])('and %s leaves no trace in the batch', (_, type, later) => {
    const named = edgeOf({ name: 'string', x: value() });
    const [before, after] = ['before', 'after'].map((name) => ({ name: name.repeat(5), x: { text: name, item: 1 } }));
    const writer = new BatchWriter();
    named.write(writer, before);
    expect(() => named.write(writer, { name: '水'.repeat(20), x: changing(later) })).toThrow(type);
    named.write(writer, after);
    expectSame(named.flush(writer, 2), [before, after]);
    expect(() => named.copy({ name: '', x: changing(later) })).toThrow(type);
  });

  test('has its new value carried', () => {
    expect(edge.send([{ x: changing(() => ['new']) }])[0].x.item).toEqual(['new']);
    expect(edge.copy({ x: changing(() => ['new']) }).x.item).toEqual(['new']);
  });

  test('may change the Map that holds it', () => {
    const map = new Map()
      .set(
        'first',
        changing(() => map.delete('second')),
      )
      .set('second', 2);
    const [changed, next] = edge.send([{ x: map }, { x: 'next' }]);
    expect([[...changed.x.keys()], next.x]).toEqual([['first'], 'next']);
  });
});
