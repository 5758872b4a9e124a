import * as fc from 'fast-check';
import { pack, unpack } from 'msgpackr';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseJson, toJson } from '../../src/storm/wire/json.js';
import { JsonSerializer } from '../../src/storm/wire/json-serializer.js';
import { MsgpackSerializer } from '../../src/storm/wire/msgpack-serializer.js';
import { float, integer, unwrapFloats, WholeFloat, wrapFloats } from '../../src/storm/wire/numbers.js';

const SEEDED = { seed: 7, numRuns: 200 };
const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('\nend\n', '1.0', 'NaN"\\', '__proto__'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.boolean(), fc.constant(null), fc.integer(), fc.double().map(float)),
    fc.oneof(fc.integer().map(float), fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n).map(integer)),
    fc.array(tie('value')),
    fc.array(fc.tuple(text, tie('value'))).map(Object.fromEntries),
  ),
}));

function readAll(serializer, bytes, chunkBytes) {
  const heard = { messages: [], strays: [] };
  const listener = { message: (message) => heard.messages.push(message), stray: (stray) => heard.strays.push(stray) };
  for (let at = 0; at < bytes.length; at += chunkBytes) serializer.read(bytes.subarray(at, at + chunkBytes), listener);
  return heard;
}

describe.each([JsonSerializer, MsgpackSerializer])('%o', (Serializer) => {
  const encode = (messages) => {
    const serializer = new Serializer();
    for (const message of messages) serializer.write(message);
    return Buffer.from(serializer.take());
  };
  const decode = (bytes, chunkBytes) => readAll(new Serializer(), bytes, chunkBytes);

  test('carries any value, however the bytes are cut', async () => {
    const property = fc.property(value, fc.integer({ min: 1, max: 50 }), (tuple, chunkBytes) => {
      expect(decode(encode([{ tuple }]), chunkBytes)).toStrictEqual({ messages: [{ tuple }], strays: [] });
    });
    await fc.assert(property, SEEDED);
  });

  test('carries a typed array, and one with holes, as a list', () => {
    const { messages } = decode(encode([{ tuple: [Float32Array.of(0.5, 2), Array(2)] }]), 100);
    expect(messages[0].tuple).toEqual([
      [0.5, 2],
      [null, null],
    ]);
  });

  test('refuses nesting that would overflow a stack', () => {
    const nested = (levels) => encode([{ tuple: JSON.parse('['.repeat(levels) + ']'.repeat(levels)) }]);
    const take = (levels) => unwrapFloats(decode(nested(levels), 100).messages[0].tuple);
    expect(take(400).values).toHaveLength(1);
    expect(() => take(501)).toThrow('more than 500 levels of nesting');
  });

  test('carries a long value', () => {
    const tuple = ['é'.repeat(3e6)];
    expect(decode(encode([{ tuple }]), 65_536).messages[0].tuple[0] === tuple[0]).toBe(true);
  });
});

test('whole floats come back after a trip as plain numbers', async () => {
  const property = fc.property(fc.array(value), (given) => {
    const { values, floats } = unwrapFloats(given);
    expect(structuredClone(values)).toStrictEqual(values);
    expect(floats === null ? values : wrapFloats(values, floats)).toStrictEqual(given);
  });
  await fc.assert(property, SEEDED);
});

test('JSON numbers keep their kind', () => {
  const written = '[1,1.0,-0.0,1.5,1e+21,9007199254740993,-Infinity]';
  const read = [1, new WholeFloat(1), new WholeFloat(-0), 1.5, new WholeFloat(1e21), 2n ** 53n + 1n, -Infinity];
  expect(parseJson(written)).toStrictEqual(read);
  expect(toJson(read)).toBe(written);
});

test("JSON with a Windows child's line ends", () => {
  const { messages } = readAll(new JsonSerializer(), Buffer.from('{"a":\r\n1}\r\nend\r\n{"b":2}\r\nend\r\n'), 3);
  expect(messages).toEqual([{ a: 1 }, { b: 2 }]);
});

test('MessagePack agrees with a library, and finds messages among prints', () => {
  const tuple = [
    -1,
    -200,
    -70_000,
    200,
    70_000,
    0.1,
    'x'.repeat(40),
    'y'.repeat(300),
    Buffer.of(1),
    Array(20).fill(null),
  ];
  const serializer = new MsgpackSerializer();
  serializer.write([...tuple, 2n ** 63n]);
  expect(unpack(serializer.take()).map(String)).toEqual([...tuple, 2n ** 63n].map(String));
  const message = pack(new Map([['tuple', tuple]]));
  expect(readAll(serializer, Buffer.concat([Buffer.from('héllo\n'), message]), 1000)).toEqual({
    messages: [{ tuple }],
    strays: ['héllo'],
  });
});

test('MessagePack refuses half a surrogate pair, and queues nothing of its message', () => {
  const serializer = new MsgpackSerializer();
  expect(() => serializer.write(['fine', '\ud83d'])).toThrow(/surrogate/);
  expect(serializer.take()).toHaveLength(0);
});

test('a MessagePack list that comes in many reads is read once', () => {
  const tuple = Array.from({ length: 2000 }, (_, n) => n + 0.5);
  const bytes = pack(new Map([['tuple', tuple]]));
  const reads = vi.spyOn(Buffer.prototype, 'readDoubleBE');
  onTestFinished(() => reads.mockRestore());
  expect(readAll(new MsgpackSerializer(), bytes, 100).messages).toEqual([{ tuple }]);
  expect(reads).toHaveBeenCalledTimes(tuple.length);
});
