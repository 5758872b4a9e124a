// What a child writes to its standard output.

import { deepStrictEqual } from 'node:assert';
import * as fc from 'fast-check';
import { float, integer, unwrapFloats } from '../../src/storm/wire/numbers.js';
import type { Serializer } from '../../src/storm/wire/serializer.js';
import { chunkBytes, chunksOf } from './damage.js';
import type { Target } from './fuzz.js';

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\nend\n', '1.0', 'NaN"\\', '__proto__'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.constantFrom(true, false, null), fc.integer(), fc.double().map(float)),
    fc.oneof(fc.integer().map(float), fc.bigInt(-(2n ** 63n), 2n ** 64n - 1n).map(integer)),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.nat(300), { minLength: 15, maxLength: 18 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
const message = fc.array(value, { maxLength: 3 }).map((tuple) => ({ command: 'emit', tuple }));
const print = fc.constantFrom('', '', 'Loading…\n', '{1: 2.0} "a\n');
const samples = fc.record({ parts: fc.array(fc.tuple(print, message), { minLength: 1, maxLength: 4 }), chunkBytes });

export function multilangTarget(create: () => Serializer, refusals: RegExp, tokens: string[]): Target<never> {
  function readIn(bytes: Buffer, length: number) {
    const serializer = create();
    const messages = [];
    const listener = { message: (heard) => messages.push(heard), stray() {} };
    for (const chunk of chunksOf(bytes, length)) serializer.read(chunk, listener);
    // Every tuple goes through this on its way to `emit`.
    unwrapFloats(messages);
    return messages;
  }

  function encode(sent): Buffer {
    const serializer = create();
    serializer.write(sent);
    return Buffer.from(serializer.take());
  }

  return {
    samples,
    tokens,
    write: ({ parts }) => Buffer.concat(parts.flatMap(([printed, sent]) => [Buffer.from(printed), encode(sent)])),
    read(bytes, sample) {
      const messages = readIn(bytes, sample.chunkBytes);
      deepStrictEqual(readIn(bytes, Infinity), messages);
      return messages;
    },
    expected: ({ parts }) => parts.map(([, sent]) => sent),
    isRefusal: (error) => error.name === 'Error' && refusals.test(error.message),
  };
}
