import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { BatchReader } from '../../src/codec/batch-reader.js';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { HOT_SIGHTINGS, hotShape } from '../../src/codec/value/shapes.js';
import { FIRST_SHAPE, NULL, SHAPES_PER_BATCH } from '../../src/codec/value/tags.js';
import { anyValue, expectSame, name, placement } from './arbitraries.js';
import { refusal, valueEdge } from './edge.js';

const edge = valueEdge();

/** A tuple of `x`, whose shape has been made hot. */
function hot(x) {
  const keys = Object.keys(x);
  // It may first have to wear down a shape that holds its place.
  for (let sighting = 0; sighting < 3 * HOT_SIGHTINGS; sighting++) if (hotShape(keys)) return { x };
  throw new Error('The shape never became hot');
}

test('objects of hot shapes arrive unchanged, whatever their keys', async () => {
  const object = fc.array(fc.tuple(name, anyValue), { maxLength: 3 }).map((pairs) => Object.fromEntries(pairs));
  await fc.assert(
    fc.property(fc.array(object, { maxLength: 3 }), placement, (objects, where) => {
      const tuples = [...objects, ...objects].map(hot);
      expectSame(edge.send(tuples, where), tuples);
      expectSame(tuples.map(edge.copy), tuples);
    }),
  );
});

test('the same keys in another order are another shape, and no prototype is no shape', () => {
  const tuples = [hot({ a: 1, b: 2 }), hot({ b: 2, a: 1 }), { x: { __proto__: null, b: 2, a: 1 } }];
  expectSame(edge.send(tuples), tuples);
  expectSame(tuples.map(edge.copy), tuples);
});

test('a hot shape is checked like any other', () => {
  const tuple = hot({ id: 1, 'on done': () => {} });
  expect(() => edge.share(tuple)).toThrow(refusal('INVALID_TUPLE', 'holds a function at ["on done"];'));
});

test("a batch carries a hot shape's keys once", () => {
  const tuple = hot({ temperature: true, humidity: false });
  const writer = new BatchWriter();
  edge.write(writer, tuple);
  const first = writer.size;
  edge.write(writer, tuple);
  expect(writer.size - first).toBe(3);
});

test('each batch stands alone, whichever writer made it and whichever reader gets it', async () => {
  const tuples = [hot({ red: 1 }), hot({ green: 2 }), hot({ blue: 3 })];
  const writers = [new BatchWriter(), new BatchWriter()];
  const readers = [new BatchReader(), new BatchReader()];
  const batch = fc.array(fc.constantFrom(...tuples));
  await fc.assert(
    fc.property(batch, fc.constantFrom(...readers), fc.constantFrom(...writers), (sent, reader, writer) => {
      for (const tuple of sent) edge.write(writer, tuple);
      expectSame(edge.flush(writer, sent.length, reader), sent);
    }),
  );
});

test('keys that were rewound are written again', () => {
  const [kept, rewound] = [hot({ kept: 1 }), hot({ rewound: 2 })];
  const writer = new BatchWriter();
  edge.write(writer, kept);
  const { at, size } = writer;
  edge.write(writer, rewound);
  writer.rewind(at, size);
  for (const tuple of [rewound, kept, rewound]) edge.write(writer, tuple);
  expectSame(edge.flush(writer, 4), [kept, rewound, kept, rewound]);
});

test('a batch may hold more hot shapes than it has tags for', () => {
  const tuples = Array.from({ length: 2 * SHAPES_PER_BATCH }, (_, index) => hot({ ['k'.repeat(index)]: index }));
  expect(tuples.filter(({ x }) => hotShape(Object.keys(x))).length).toBeGreaterThan(SHAPES_PER_BATCH);
  expectSame(edge.send([...tuples, ...tuples]), [...tuples, ...tuples]);
});

test('a damaged batch cannot borrow the keys of an earlier one', () => {
  const [writer, reader] = [new BatchWriter(), new BatchReader()];
  edge.write(writer, hot({ earlier: 1 }));
  expectSame(edge.flush(writer, 1, reader), [{ x: { earlier: 1 } }]);
  writer.byte(FIRST_SHAPE);
  writer.byte(NULL);
  expect(() => edge.flush(writer, 1, reader)).toThrow();
});

test('keys that never repeat get no generated code, and displace no shape that is in use', () => {
  const keys = Object.keys(hot({ steady: 1 }).x);
  const shape = hotShape(keys);
  const results = Array.from({ length: 100_000 }, (_, index) => [hotShape([`${index}y`]), hotShape(keys)]);
  expect(results.every(([passing, steady]) => passing === null && steady === shape)).toBe(true);
});

/** Sends `x` to a site that has just held a hot `{ a, b }`. */
function afterHotShape(route, x) {
  route(hot({ inner: hot({ a: 1, b: 2 }).x }));
  return route({ x: { inner: x } }).x.inner;
}

test.each([
  ['fewer keys', { a: 1 }],
  ['more keys', { a: 1, b: 2, c: 3 }],
  ['a key that is not enumerable', Object.defineProperty({ a: 1 }, 'b', { value: 2 })],
  ['no prototype', { __proto__: null, a: 1, b: 2 }],
  ['the kind Date', Object.assign(new Date(5), { a: 1, b: 2 })],
])('an object with %s is not taken for the shape that is expected', (_, x) => {
  const expected = x instanceof Date ? new Date(5) : Object.setPrototypeOf({ ...x }, Object.getPrototypeOf(x));
  for (const route of [edge.routes[0], edge.copy]) expectSame(afterHotShape(route, x), expected);
});

test('nor is an instance with the same keys, or an object that only inherits one', () => {
  const instance = Object.assign(new (class Pair {})(), { a: 1, b: 2 });
  expect(() => afterHotShape(edge.share, instance)).toThrow(refusal('INVALID_TUPLE', 'an instance of Pair at .inner'));
  Object.prototype.b = 2;
  try {
    expect(Object.keys(afterHotShape(edge.copy, { a: 1 }))).toEqual(['a']);
  } finally {
    delete Object.prototype.b;
  }
});

test('shapes that are each one among many hundreds get no generated code', () => {
  const shapes = Array.from({ length: 600 }, (_, index) => ['r'.repeat(index), 'rare']);
  let hotCount = 0;
  for (let round = 0; round < 2 * HOT_SIGHTINGS; round++) for (const keys of shapes) if (hotShape(keys)) hotCount++;
  expect(hotCount).toBe(0);
});
