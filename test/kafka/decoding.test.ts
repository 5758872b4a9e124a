import { expect, test } from 'vitest';
import { decoderOf } from '../../src/kafka/consumer/decoder.js';
import { recordOf } from '../../src/kafka/producer/outgoing.js';

const place = { topic: 't', partition: 1, offset: 2, timestamp: 3, headers: [] };
const decode = (decoding, value, key = null) =>
  decoderOf(decoding)({ ...place, key, value: typeof value === 'string' ? Buffer.from(value) : value });

test('text is strict UTF-8, and null stays null', () => {
  expect(decode({ value: 'text' }, 'é\ufffd')).toEqual({ ...place, key: null, value: 'é\ufffd' });
  expect(decode({ value: 'text' }, null).value).toBe(null);
  expect(() => decode({ value: 'text' }, Buffer.from([0xc3]))).toThrow('the value is not UTF-8 text');
  expect(() => decode({ key: 'text' }, null, Buffer.from([0xff]))).toThrow('the key is not UTF-8 text');
});

test("JSON's fields join the record's, and only a declared one replaces its namesake", () => {
  const json = { id: 'bigint', timestamp: 'string', note: 'string?' };
  const text = '\ufeff{"id":9007199254740993,"timestamp":"noon","topic":"other"}';
  const expected = { ...place, id: 9007199254740993n, timestamp: 'noon', note: null, key: null };
  expect(decode({ json }, text)).toEqual({ ...expected, value: Buffer.from(text) });
  expect(decode({ json, value: 'text' }, text)).toEqual({ ...expected, value: text });
});

test('a tombstone fits JSON only if every field is optional', () => {
  expect(decode({ json: { id: 'number?' } }, null)).toMatchObject({ id: null, value: null });
  expect(() => decode({ json: { id: 'number' } }, null)).toThrow('make every field of json optional');
  expect(() => decode({ json: { id: 'number' } }, '[1]')).toThrow('the value must be one JSON object, not [ 1 ]');
});

test.each([
  [{ value: undefined }, 'value must be a string, bytes or null, but is undefined'],
  [{ value: { id: 1 } }, 'value must be a string, bytes or null'],
  [{ value: '\ud800' }, 'no lone surrogate'],
  [{ key: 7 }, 'key must be a string, bytes or null, but is 7'],
  [{ headers: new Map([['a', 'b']]) }, 'headers must be an object, or an array'],
  [{ headers: ['ab'] }, 'headers must be an object, or an array'],
  [{ headers: { a: 1 } }, 'header value must be'],
  [{ timestamp: 1.5 }, 'timestamp must be a whole number'],
])('a record with %o is refused', (parts, words) => {
  const functions = Object.entries({ value: 'fine', ...parts }).map(([name, part]) => [name, () => part]);
  expect(() => recordOf(Object.fromEntries(functions), {}, 0)).toThrow(words);
});
