import { expect, test } from 'vitest';
import { HIDDEN_FIELD } from '../../src/base/hidden-field.js';
import { deadLetterSchema, parseFields } from '../../src/codec/schema.js';
import { edgeOf } from './edge.js';

const FIELDS = { n: 'number', [HIDDEN_FIELD]: 'string?' };

test.each(['0,3', undefined])('the hidden field %s arrives, and is none of the keys', (hidden) => {
  const tuple = { n: 1, [HIDDEN_FIELD]: hidden };
  const letters = edgeOf(deadLetterSchema(parseFields(FIELDS, 'test'))).routes;
  const arrivals = [
    ...edgeOf(FIELDS).routes.map((route) => route(tuple)),
    ...letters.map((route) => route({ tuple, failure: 'why' }).tuple),
  ];
  expect(arrivals.map((each) => [JSON.stringify(each), each[HIDDEN_FIELD]])).toEqual(
    Array(6).fill(['{"n":1}', hidden]),
  );
});
