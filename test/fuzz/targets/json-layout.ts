// The pattern that is learnt from a usual record. Whatever it matches, it must read as JSON.parse does.

import * as fc from 'fast-check';
import { JsonLayout } from '../../../src/base/json-layout.js';
import { expectSame } from '../../codec/arbitraries.js';

const FIELDS = { text: 'string?', n: 'number?', 'a.b': 'boolean', any: 'value' };
const MISSES_TO_LEARN = 16;
const UNUSUAL = new Error('It is left to JSON.parse');

const scalar = fc.oneof(fc.string({ unit: 'binary' }), fc.integer(), fc.constantFrom(true, false, null, 0.5, 1e-7));
const nested = fc.oneof(
  scalar,
  fc.array(scalar, { maxLength: 3 }),
  fc.array(fc.record({ k: scalar }), { maxLength: 2 }),
);
const record = fc.record({
  text: fc.option(fc.string({ unit: 'binary' })),
  skipped: nested,
  n: fc.option(fc.double({ noNaN: true, noDefaultInfinity: true })),
  'a.b': fc.boolean(),
  any: nested,
});

const fieldsIn = (parsed) => Object.keys(FIELDS).map((name) => parsed[name]);
let layout = new JsonLayout(FIELDS);

export default {
  samples: record.map((usual) => JSON.stringify(usual)),
  tokens: ['"', '\\"', '\\u00e9', '\\', ' ', ',', ', ', '0', '-', '.5', 'e9', 'null', '[', ']', '\n', '"text":1,'],
  write(text) {
    layout = new JsonLayout(FIELDS);
    for (let misses = 0; misses < MISSES_TO_LEARN; misses++) layout.missed(JSON.parse(text), text);
    return Buffer.from(text);
  },
  read(line) {
    const read = layout.read(String(line));
    if (read === null) throw UNUSUAL;
    expectSame(fieldsIn(read), fieldsIn(JSON.parse(String(line))));
    return fieldsIn(read);
  },
  expected: (text) => fieldsIn(JSON.parse(text)),
  isRefusal: (error) => error === UNUSUAL,
};
