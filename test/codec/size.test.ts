import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { value } from '../../src/codec/fields.js';
import { HOT_SIGHTINGS } from '../../src/codec/value/shapes.js';
import { expectSame, text } from './arbitraries.js';
import { edgeOf, refusal, valueEdge } from './edge.js';

function expectSize(fields, tuple, bytes) {
  for (const route of [bytes + 1, bytes].flatMap((limit) => edgeOf(fields, limit).routes))
    expectSame(route(tuple), tuple);
  for (const route of edgeOf(fields, bytes - 1).routes) {
    expect(() => route(tuple)).toThrow(refusal('TOO_LARGE', `over maxTupleBytes (${bytes - 1})`));
  }
}

test.each([
  ['string', 'aé水😀\ud800', 1 + 2 + 3 + 4 + 3],
  ['number', 1, 8],
  ['int32', 1, 4],
  ['boolean', true, 1],
  ['bigint', -1n, 8],
  ['bigint', -(2n ** 80n - 1n), 10],
  ['bytes', Buffer.alloc(5), 5],
  ['string?', '水', 3],
  ['string?', null, 0],
])('a %s field of %o counts %i bytes', (type, x, bytes) => {
  expectSize({ padding: 'bytes', x: type }, { padding: Buffer.alloc(2), x }, 2 + bytes);
});

test.each(
  [
    [[null, undefined, true], 1 + 3],
    [[1, 1n, new Date(0)], 1 + 3 * 8],
    [Array.from({ length: 10 }, Math.random), 1 + 10 * 8],
    [['', '水', Buffer.alloc(0), new Uint8Array(2)], 1 + 1 + 4 + 1 + 3],
    [{ é: {} }, 1 + 3 + 1],
    [new Map([['é', new Set(['é'])]]), 1 + 3 + 1 + 3],
  ].map(([x, bytes]) => ({ x, bytes })),
)('value %# counts $bytes bytes', ({ x, bytes }) => expectSize({ x: value() }, { x }, bytes));

test('text counts in UTF-8, in fields, values and keys together', async () => {
  await fc.assert(
    fc.property(text, text, text, (field, key, item) => {
      const bytes = Buffer.byteLength(field) + 1 + (1 + Buffer.byteLength(key)) + (1 + Buffer.byteLength(item));
      expectSize({ field: 'string', x: value() }, { field, x: { [key]: item } }, bytes);
    }),
    { numRuns: 50 },
  );
});

test('an object counts the same once its shape is hot', () => {
  const tuple = { x: { été: '水', n: 1, list: [true] } };
  const edge = valueEdge();
  expect(new Set(Array.from({ length: 2 * HOT_SIGHTINGS }, () => edge.size(tuple)))).toEqual(new Set([24]));
  expectSize({ x: value() }, tuple, 28);
});

test('a value that reaches one object by countless paths is refused after work in proportion to the limit', () => {
  let readings = 0;
  let x = {
    get leaf() {
      return ++readings;
    },
  };
  for (let level = 0; level < 100; level++) x = level % 2 ? [x, x] : { left: x, right: x };
  expect(() => valueEdge(10_000).share({ x })).toThrow(refusal('TOO_LARGE', 'at least'));
  expect(readings).toBeLessThan(1000);
});

test('an array longer than the limit is refused unread', () => {
  expect(() => valueEdge().share({ x: new Array(2 ** 32 - 1) })).toThrow(refusal('TOO_LARGE', 'at least'));
});
