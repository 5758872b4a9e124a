// The code that a field gets once the same forms have come to it often.

import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Source } from '../../src/codec/source.js';
import { HOT_ARRAYS } from '../../src/codec/value/site.js';
import { anyValue, expectSame } from './arbitraries.js';
import { refusal, valueEdge } from './edge.js';

/** An edge that has carried each of these until all its parts have generated code. */
function usedTo(values, maxBytes?: number) {
  const edge = valueEdge(maxBytes);
  const tuples = Array.from({ length: HOT_ARRAYS }, () => values.map((x) => ({ x }))).flat();
  edge.send(tuples);
  tuples.forEach(edge.copy);
  return edge;
}

const USUAL = [{ rows: [{ cell: 1 }, { cell: ['a'] }] }, { rows: [], note: 'b' }, [[0.5, true]]];

test('any value arrives unchanged, and counts the same, where others are usual', async () => {
  const edge = usedTo(USUAL);
  const placed = anyValue.chain((part) =>
    fc.constantFrom(part, { rows: part }, { rows: [part, { cell: part }] }, { rows: [], note: part }, [[part, part]]),
  );
  await fc.assert(
    fc.property(placed, fc.constantFrom(...USUAL), (x, usual) => {
      const tuples = [{ x: usual }, { x }];
      expectSame(edge.send(tuples), tuples);
      expectSame(tuples.map(edge.copy), tuples);
      expect(edge.size({ x })).toBe(valueEdge().size({ x }));
    }),
  );
});

test('and what cannot arrive is refused with the same error', () => {
  const edge = usedTo(USUAL, 1000);
  const circle = { rows: [] };
  circle.rows.push({ cell: circle });
  const [leaf, fake] = [{ cell: 1 }, (type) => Object.create(type.prototype)];
  for (const [x, code, text] of [
    [{ rows: [leaf, { cell: [Symbol()] }] }, 'INVALID_TUPLE', 'a symbol at .rows[1].cell[0];'],
    [{ rows: Object.assign([leaf], { 2: leaf }) }, 'INVALID_TUPLE', 'a hole at index 1 at .rows;'],
    [{ rows: new (class Rows extends Array {})() }, 'INVALID_TUPLE', 'an instance of Rows at .rows;'],
    [{ rows: [new (class Day extends Date {})()] }, 'INVALID_TUPLE', 'an instance of Day at .rows[0];'],
    [{ rows: [fake(Date)] }, 'INVALID_TUPLE', 'an instance of Date at .rows[0];'],
    [{ rows: [fake(Map)] }, 'INVALID_TUPLE', 'an instance of Map at .rows[0];'],
    [circle, 'INVALID_TUPLE', 'a circular reference at .rows[0].cell;'],
    [{ rows: new Array(100).fill(leaf) }, 'TOO_LARGE', 'over maxTupleBytes'],
  ]) {
    edge.size({ x: USUAL[0] });
    expect(() => edge.size({ x })).toThrow(refusal(code, text));
  }
});

test('keys that vary arrive as they were, though many share a place among those that a thread remembers', () => {
  const tuples = Array.from({ length: 60_000 }, (_, n) => ({ x: { [`k${Math.floor(n / 3)}`]: n } }));
  const arrived = valueEdge().send(tuples);
  expect(arrived.every(({ x }, n) => JSON.stringify(x) === JSON.stringify(tuples[n].x))).toBe(true);
});

test('the generated code is plain', async () => {
  const compile = vi.spyOn(Source.prototype, 'compile');
  usedTo([{ only: [1] }]);
  const sources = compile.mock.calls.map(([body]) => body).slice(1);
  compile.mockRestore();
  await expect(sources.join('\n\n')).toMatchFileSnapshot('sites.snapshot.txt');
});
