import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { recordParser } from '../../src/base/json-record.js';
import { jsonLines } from '../../src/io/index.js';
import { file, runTask } from './harness.js';

test('a byte-order mark, CRLF, blank lines and a missing last newline change nothing', async () => {
  const { tuples, error } = await runTask(jsonLines(file('\ufeff{"n":1}\r\n\r\n \t\n{"n":2}'), { n: 'number' }));
  expect({ tuples, error }).toEqual({ tuples: [{ n: 1 }, { n: 2 }], error: undefined });
});

test('a bad record goes to `invalid`, with its offset in its own file', async () => {
  const path = file('{"s":"é😀"}\n{"s":\n[1]\nnull\n{"s":"z"}\n');
  const { tuples, invalid } = await runTask(jsonLines([file('{"s":"a"}'), path], { s: 'string' }), {
    subscribed: true,
  });
  expect(tuples).toEqual([{ s: 'a' }, { s: 'é😀' }, { s: 'z' }]);
  expect(invalid).toEqual([
    { path, offset: 15, text: '{"s":', message: expect.stringContaining('not valid JSON') },
    { path, offset: 21, text: '[1]', message: 'each line must be one JSON object, not [ 1 ]' },
    { path, offset: 25, text: 'null', message: 'each line must be one JSON object, not null' },
  ]);
});

test('with no subscriber, a bad record ends the run', async () => {
  const path = file('{}\n\n7\n{}\n');
  const { tuples, error } = await runTask(jsonLines(path, {}));
  expect(tuples).toHaveLength(1);
  expect(error.message).toBe(
    `${path}, line 3 (byte 4): each line must be one JSON object, not 7. ` +
      'To go on past bad records, subscribe to the stream "invalid"',
  );
});

test('a bigint keeps every digit, as a number or a string', async () => {
  const parse = recordParser({ s: 'string', id: 'bigint', quoted: 'bigint?', n: 'number' });
  await fc.assert(
    fc.property(fc.bigInt(), fc.string({ unit: fc.constantFrom('"', '\\', '1', ':') }), (id, s) => {
      const text = `{"s":${JSON.stringify(s)},"n":-1.5e3,"inner":{"id":1},"id": ${id},"quoted":"${id}"}`;
      expect(parse(text)).toMatchObject({ s, id, quoted: id, n: -1500 });
    }),
    { seed: 5 },
  );
});

test.each(['1.5', '1e30', '""', '"0x10"', '" 1"', 'true', '[1]'])('%s is no bigint', (json) => {
  expect(() => recordParser({ id: 'bigint' })(`{"id":${json}}`)).toThrow('field "id" must be a whole number');
});

test('bytes are base64', () => {
  const parse = recordParser({ data: 'bytes?' });
  for (const json of ['"+/8="', '"-_8"']) expect(parse(`{"data":${json}}`).data).toEqual(Buffer.of(0xfb, 0xff));
  expect(parse('{"data":null}').data).toBeNull();
  for (const json of ['"not base64!"', '"QQ==QQ=="', '[1]']) {
    expect(() => parse(`{"data":${json}}`)).toThrow('field "data" must be bytes in a base64 string');
  }
});

test('names that objects inherit are ordinary fields', () => {
  const names = ['__proto__', 'constructor', 'toString'];
  const parse = recordParser(Object.fromEntries(names.map((name) => [name, 'bigint?'])));
  const valuesIn = (text) => names.map((name) => parse(text)[name]);
  expect(valuesIn('{}')).toEqual([undefined, undefined, undefined]);
  expect(valuesIn('{"__proto__":9007199254740993,"constructor":2,"toString":3}')).toEqual([9007199254740993n, 2n, 3n]);
});
