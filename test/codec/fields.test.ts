import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { value } from '../../src/codec/fields.js';
import { deadLetterSchema, MAX_FIELDS, parseFields } from '../../src/codec/schema.js';
import { lines, Source } from '../../src/codec/source.js';
import { TupleCode } from '../../src/codec/tuple-code.js';
import * as any from './arbitraries.js';
import { expectSame } from './arbitraries.js';
import { edgeOf, refusal } from './edge.js';

const SCALARS = {
  string: any.text,
  number: any.number,
  int32: fc.integer(),
  bigint: any.bigint,
  boolean: fc.boolean(),
  bytes: any.buffer,
};
const TYPES = [
  ...Object.entries(SCALARS),
  ...Object.entries(SCALARS).map(([type, values]) => [`${type}?`, fc.option(values)]),
  [value(), any.anyValue],
];

/** Declared fields, and some tuples that fit them. */
const stream = fc
  .uniqueArray(fc.tuple(any.name, fc.constantFrom(...TYPES)), { selector: ([name]) => name, maxLength: 6 })
  .chain((fields) => {
    const properties = fields.map(([name, [, values]]) => fc.tuple(fc.constant(name), values));
    return fc.record({
      fields: fc.constant(Object.fromEntries(fields.map(([name, [type]]) => [name, type]))),
      tuples: fc.array(fc.tuple(...properties).map((pairs) => Object.fromEntries(pairs))),
    });
  });

function expectArrival(edge, tuples, placement) {
  expectSame(edge.send(tuples, placement), tuples);
  expectSame(tuples.map(edge.share), tuples);
  expectSame(tuples.map(edge.copy), tuples);
}

describe('tuples arrive unchanged', () => {
  test.each(Object.entries(SCALARS))('with a %s field', async (type, values) => {
    const edge = edgeOf({ x: type });
    const tuples = fc.array(
      values.map((x) => ({ x })),
      { maxLength: 40, size: 'max' },
    );
    await fc.assert(fc.property(tuples, any.placement, (batch, placement) => expectArrival(edge, batch, placement)));
  });

  test('with any fields', async () => {
    await fc.assert(
      fc.property(stream, any.placement, ({ fields, tuples }, placement) =>
        expectArrival(edgeOf(fields), tuples, placement),
      ),
    );
  });

  test('as dead letters', async () => {
    const failure = { kind: 'error', component: null, message: 'no', attempt: 1 };
    await fc.assert(
      fc.property(stream, any.placement, ({ fields, tuples }, placement) => {
        const edge = edgeOf(deadLetterSchema(parseFields(fields, 'test')));
        expectArrival(
          edge,
          tuples.map((tuple) => ({ tuple, failure })),
          placement,
        );
      }),
    );
  });

  test('with more short strings than one decoded window holds', () => {
    const tuples = Array.from({ length: 2000 }, (_, index) => ({ x: `word ${index}` }));
    expectArrival(edgeOf({ x: 'string' }), tuples, { offset: 1, moveBefore: 777, newOffset: 4 });
  });

  test('in each batch of a writer that is used again', () => {
    const edge = edgeOf({ x: 'string' });
    const writer = new BatchWriter();
    for (const x of ['水'.repeat(20), 'narrow text after wide', 'x'.repeat(300_000), '']) {
      edge.write(writer, { x });
      expect(edge.flush(writer, 1)).toEqual([{ x }]);
    }
  });
});

describe.each(any.HOSTILE_NAMES)('a field named %j', (name) => {
  test('is carried, and is not found on the prototype', () => {
    expectArrival(edgeOf({ [name]: 'string' }), [{ [name]: 'here' }], {});
    for (const route of edgeOf({ [name]: 'string?' }).routes) expectSame(route({}), { [name]: null });
    expect(() => edgeOf({ [name]: 'string' }).share({})).toThrow(
      refusal('INVALID_TUPLE', `${JSON.stringify(name)} is missing`),
    );
  });
});

describe('every route', () => {
  test('leaves out what is not declared, and gives null for a missing optional field', () => {
    for (const route of edgeOf({ a: 'int32', b: 'number?', c: 'bytes?' }).routes) {
      expectSame(route({ extra: 1, b: undefined, a: -0 }), { a: 0, b: null, c: null });
    }
  });

  test('gives a Buffer for a Uint8Array', () => {
    for (const route of edgeOf({ x: 'bytes' }).routes) {
      expectSame(route({ x: Uint8Array.of(1, 2, 3).subarray(1) }), { x: Buffer.of(2, 3) });
    }
  });

  test('takes bytes that were transferred away as the empty bytes that they now are', () => {
    const x = new Uint8Array(100);
    structuredClone(x.buffer, { transfer: [x.buffer] });
    for (const route of edgeOf({ x: 'bytes' }).routes) expectSame(route({ x }), { x: Buffer.alloc(0) });
  });

  test('reads each field once', () => {
    for (const route of edgeOf({ x: 'int32' }).routes) {
      let readings = 0;
      expect(
        route({
          get x() {
            return ++readings;
          },
        }),
      ).toEqual({ x: 1 });
      expect(readings).toBe(1);
    }
  });

  test.each([
    ['string', 1, 'must be string, not 1'],
    ['string', null, 'must be string, not null'],
    ['string?', 1, 'must be string?, not 1'],
    ['number', '1', "must be number, not '1'"],
    ['int32', 1.5, 'must be int32, not 1.5'],
    ['int32', 2 ** 31, 'must be int32, not 2147483648'],
    ['int32?', 1n, 'must be int32?, not 1n'],
    ['bigint', 1, 'must be bigint, not 1'],
    ['boolean', 0, 'must be boolean, not 0'],
    ['bytes', new Uint16Array(1), 'must be bytes, not Uint16Array'],
  ])('refuses for %s the value %o', (type, x, problem) => {
    for (const route of edgeOf({ x: type }).routes) {
      expect(() => route({ x })).toThrow(refusal('INVALID_TUPLE', `bolt "test": field "x" ${problem}`));
    }
  });

  test('refuses a tuple that is not an object', () => {
    for (const route of edgeOf({ a: 'string', b: 'number' }).routes) {
      expect(() => route('word')).toThrow(refusal('INVALID_TUPLE', "emits objects like { a, b }, not 'word'"));
    }
  });
});

test('sharing hands over the very objects, and copying none of them', () => {
  const edge = edgeOf({ bytes: 'bytes', data: value() });
  const tuple = { bytes: Buffer.of(1), data: { list: [Buffer.of(2)] } };
  const [shared, copied] = [edge.share(tuple), edge.copy(tuple)];
  expect(shared.bytes).toBe(tuple.bytes);
  expect(shared.data).toBe(tuple.data);
  tuple.bytes[0] = tuple.data.list[0][0] = 9;
  tuple.data.list.length = 0;
  expect(copied).toEqual({ bytes: Buffer.of(1), data: { list: [Buffer.of(2)] } });
});

test('a stream has up to MAX_FIELDS fields, of known types', () => {
  const filled = (count, item) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, item]));
  expectArrival(edgeOf(filled(MAX_FIELDS, 'int32?')), [filled(MAX_FIELDS, 7)], {});
  expect(() => edgeOf(filled(MAX_FIELDS + 1, 'int32'))).toThrow(refusal('INVALID_TOPOLOGY', 'the limit is 1024'));
  expect(() => edgeOf({ x: 'float' })).toThrow(refusal('INVALID_TOPOLOGY', "unknown type 'float'"));
});

test('the generated code is plain', () => {
  const code = new TupleCode(parseFields({ word: 'string', count: 'int32?', extra: value() }, 'test'), new Source());
  expect(lines(code.take('test', 3000), code.write(), code.read(), code.build('copy'))).toMatchInlineSnapshot(`
    "if (typeof tuple !== 'object' || tuple === null) throw check.notAnObject(tuple);
    let f0 = tuple["word"];
    if (typeof f0 !== 'string') throw check.wrongType(0, f0);
    let f1 = tuple["count"] ?? null;
    if (f1 !== null && (typeof f1 !== 'number' || (f1 | 0) !== f1)) throw check.wrongType(1, f1);
    f1 = (f1 === null ? null : f1 | 0);
    let f2 = tuple["extra"];
    const size = f0.length + (f1 === null ? 0 : 4) + check.measure(2, f2);
    if (size > 1000) check.limit(size, [f0, f1, f2]);
    const at = writer.at, written = writer.size;
    try {
      writer.string(f0);
      writer.boolean(f1 !== null); if (f1 !== null) writer.int32(f1);
      writeValue(writer, f2);
    }
    catch (error) {
      writer.rewind(at, written);
      throw error;
    }
    { "word": reader.string(), "count": (reader.boolean() ? reader.int32() : null), "extra": readValue(reader) }
    { "word": f0, "count": f1, "extra": copyValue(f2) }"
  `);
});
