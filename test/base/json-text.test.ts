import { expect, test } from 'vitest';
import { recordParser } from '../../src/base/json-record.js';
import { editOutsideStrings } from '../../src/base/json-text.js';
import { parseJson } from '../../src/storm/wire/json.js';

test.each([
  ['a"b"c', 'A"b"C'],
  [String.raw`"a\"b"c"d\\"e`, String.raw`"a\"b"C"d\\"E`],
  [String.raw`a"b\"c`, String.raw`A"b\"c`],
])('only what lies outside the strings of %s is edited', (text, edited) => {
  expect(editOutsideStrings(text, (stretch) => stretch.toUpperCase())).toBe(edited);
});

test('a number keeps its digits beside a string with millions of escapes', () => {
  const line = `{"text":"${'\\n'.repeat(5e6)}","big":9007199254740993}`;
  for (const { text, big } of [recordParser({ big: 'bigint' })(line), parseJson(line)])
    expect([text.length, big]).toEqual([5e6, 2n ** 53n + 1n]);
});
