import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonLayout } from '../../src/base/json-layout.js';

const FIELDS = { s: 'string?', n: 'number?', b: 'boolean', v: {}, 'a.b(c)\\"': 'string' };
const USUAL = {
  skipped: [{ deep: [1] }],
  s: 'é',
  n: -1.5e-7,
  b: true,
  v: { list: ['x'] },
  'a.b(c)\\"': 'q',
  last: null,
};

function taught(sample, times = 16, layout = new JsonLayout(FIELDS)) {
  const text = JSON.stringify(sample);
  for (let time = 0; time < times; time++) if (layout.read(text) === null) layout.missed(sample, text);
  return layout;
}

const wanted = (text) => Object.fromEntries(Object.entries(JSON.parse(text)).filter(([name]) => name in FIELDS));

test('records in the usual layout are read, to the values that JSON.parse gives', async () => {
  const layout = taught(USUAL);
  const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 30 }), fc.string({ maxLength: 30 }));
  const scalar = fc.oneof(text, fc.double(), fc.boolean(), fc.constant(null));
  const changes = fc.record({
    skipped: fc.array(fc.record({ deep: fc.array(scalar, { maxLength: 2 }) }), { maxLength: 2 }),
    s: fc.option(text),
    n: fc.double(),
    b: fc.option(fc.boolean()),
    v: fc.option(fc.record({ list: fc.array(scalar, { maxLength: 2 }) })),
    last: scalar,
  });
  const property = fc.property(changes, (changed) => {
    const record = JSON.stringify({ ...USUAL, ...changed });
    expect(layout.read(record)).toStrictEqual(wanted(record));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("so are those with Python's spaces and escapes", () => {
  expect(taught({ s: '', n: 0, x: [] }).read('{"s": "\\u00e9\\/", "n": -0, "x": [1, 2]}')).toEqual({ s: 'é/', n: -0 });
});

test('a record with any one character changed, added or left out is read as JSON.parse reads it, or not at all', () => {
  const layout = taught(USUAL);
  const text = JSON.stringify({ ...USUAL, s: 'a\n\u0001', skipped: [{ deep: [10, 'x'] }, null] });
  const variants = [...text, ''].flatMap((_, at) =>
    ['', ...'"\\,:[]{}0-+.eEu \t\n\0é'].flatMap((put) =>
      [0, 1].map((cut) => text.slice(0, at) + put + text.slice(at + cut)),
    ),
  );
  const read = variants.filter((variant) => layout.read(variant) !== null);
  expect(read.length).toBeGreaterThan(100);
  for (const variant of read) expect(layout.read(variant)).toStrictEqual(wanted(variant));
});

test('a layout outlasts a few odd records, and gives way to a new one', () => {
  const layout = taught({ n: 1 });
  for (let round = 0; round < 100; round++) taught({ n: 1 }, 3, taught({ s: 'odd' }, 2, layout));
  expect([layout.read('{"n":2}'), layout.read('{"s":"a"}')]).toEqual([{ n: 2 }, null]);
  expect(taught({ s: 'new' }, 100, layout).read('{"s":"a"}')).toEqual({ s: 'a' });
});

test.for([
  ['deep', JSON.parse(`{"v":${'['.repeat(400)}${']'.repeat(400)}}`)],
  ['wide', Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`k${index}`, 0]))],
  ['long', { s: 'x'.repeat(2000) }],
])('a %s record is left to JSON.parse', ([, sample]) => {
  expect(taught(sample).read(JSON.stringify(sample))).toBeNull();
});
