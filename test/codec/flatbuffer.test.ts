import * as fc from 'fast-check';
import { Builder, ByteBuffer } from 'flatbuffers';
import { expect, test } from 'vitest';
import { flatbuffer } from '../../src/codec/fields.js';
import { number, placement } from './arbitraries.js';
import { edgeOf, refusal } from './edge.js';
import { Reading } from './fixtures/reading.js';

const fields = { x: flatbuffer(Reading) };
const edge = edgeOf(fields);

function build({ sensor, celsius }) {
  const builder = new Builder();
  builder.forceDefaults(true);
  builder.finish(Reading.createReading(builder, builder.createString(sensor), celsius));
  return builder;
}

function contents({ x }) {
  expect(x).toBeInstanceOf(Reading);
  return { sensor: x.sensor(), celsius: x.celsius() };
}

test.each([
  ['finished bytes', (builder) => builder.asUint8Array()],
  ['a table', (builder) => Reading.getRootAsReading(new ByteBuffer(builder.asUint8Array()))],
  ["a table in its builder's own buffer", (builder) => Reading.getRootAsReading(builder.dataBuffer())],
])('%s can be emitted, and a table arrives', async (_, emitted) => {
  const reading = fc.record({ sensor: fc.string({ unit: 'grapheme' }), celsius: number });
  await fc.assert(
    fc.property(fc.array(reading), placement, (readings, where) => {
      const tuples = readings.map((each) => ({ x: emitted(build(each)) }));
      for (const arrived of [edge.send(tuples, where), tuples.map(edge.share), tuples.map(edge.copy)]) {
        expect(arrived.map(contents)).toEqual(readings);
      }
    }),
    { numRuns: 40 },
  );
});

test('a copy outlives the bytes that it was made from', () => {
  const x = build({ sensor: 'roof', celsius: 21.5 }).asUint8Array();
  const copied = edge.copy({ x });
  x.fill(0);
  expect(contents(copied)).toEqual({ sensor: 'roof', celsius: 21.5 });
});

test('a table counts the bytes of its buffer', () => {
  const x = build({ sensor: 'roof', celsius: 21.5 }).asUint8Array();
  expect(edgeOf(fields, x.length).size({ x })).toBe(x.length);
  expect(() => edgeOf(fields, x.length - 1).share({ x })).toThrow(refusal('TOO_LARGE', 'maxTupleBytes'));
});

test.each([
  ['a plain object', { sensor: 'roof' }],
  ['a table with no buffer', new Reading()],
  ['too few bytes', Uint8Array.of(4, 0, 0, 0)],
  ['bytes whose root lies outside them', Buffer.from('this is not a table')],
])('%s is refused', (_, x) => {
  for (const route of edge.routes) {
    expect(() => route({ x })).toThrow(refusal('INVALID_TUPLE', 'must be a finished Reading table'));
  }
});

test('flatbuffer() takes only a generated class', () => {
  expect(() => edgeOf({ x: flatbuffer(Date) })).toThrow(
    refusal('INVALID_TOPOLOGY', 'a table class that flatc generated'),
  );
});
