import { deepStrictEqual } from 'node:assert';
import * as fc from 'fast-check';

const unitsUpTo = (max) => fc.integer({ min: 0, max }).map((unit) => String.fromCharCode(unit));
const surrogate = fc.integer({ min: 0xd800, max: 0xdfff }).map((unit) => String.fromCharCode(unit));

/** Narrow and wide, well-formed and not, and on both sides of each length at which the layout changes. */
export const text = fc.oneof(
  fc.string({ unit: unitsUpTo(0xff), maxLength: 16, size: 'max' }),
  fc.string({ unit: fc.oneof(unitsUpTo(0xffff), surrogate), maxLength: 16 }),
  fc
    .tuple(fc.constantFrom('a', 'é', '水'), fc.constantFrom(12, 13, 255, 256, 257, 512, 513, 1025), fc.nat())
    .map(([unit, length, seed]) => String(seed).padEnd(length, unit)),
);

export const HOSTILE_NAMES = [
  ...['__proto__', 'constructor', 'toString', 'hasOwnProperty', 'length', 'tuple', 'failure', 'size', 'f0', ''],
  ...['a"b', "a'b", 'a\\', 'a\nb', 'a\u2028b', 'a\u2029b', '`', '$&', '*/', '"]; throw 1; //', '\ud800', '7', '0'],
];
export const name = fc.oneof(fc.constantFrom(...HOSTILE_NAMES), text);

export const number = fc.oneof(
  fc.double(),
  fc.integer(),
  fc.constantFrom(-0, Number.NaN, Infinity, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1),
);
export const bigint = fc.oneof(
  fc.bigInt(),
  fc.constantFrom(0n, 2n ** 63n - 1n, 2n ** 63n, -(2n ** 63n), -(2n ** 63n) - 1n, 7n ** 5000n),
);
/** Views that start inside their memory, and some too large for a slab. */
export const uint8Array = fc
  .tuple(fc.oneof(fc.nat(60), fc.constantFrom(4096, 4097)), fc.nat(255))
  .map(([length, seed]) => Uint8Array.from({ length: length + 3 }, (_, index) => seed + index).subarray(3));
export const buffer = uint8Array.map((bytes) => Buffer.from(bytes));

export const anyValue = fc.letrec((tie) => {
  const list = fc.array(tie('value'), { maxLength: 4 });
  const entries = fc.array(fc.tuple(name, tie('value')), { maxLength: 4 });
  return {
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, number, bigint, fc.constantFrom(true, false, null, undefined), fc.date(), buffer, uint8Array),
      list,
      fc.array(fc.integer(), { minLength: 7 }),
      fc.array(number, { minLength: 7 }),
      fc.tuple(fc.array(number, { minLength: 8 }), list).map(([numbers, rest]) => [...numbers, ...rest]),
      entries.map((pairs) => Object.fromEntries(pairs)),
      entries.map((pairs) => Object.setPrototypeOf(Object.fromEntries(pairs), null)),
      list.map((members) => new Set(members)),
      fc.array(fc.tuple(tie('value'), tie('value')), { maxLength: 3 }).map((pairs) => new Map(pairs)),
    ),
  };
}).value;

/** Where a batch lies, and where it moves to while it is being read. */
export const placement = fc.record({ offset: fc.nat(9), newOffset: fc.nat(9), moveBefore: fc.nat(8) });

/** Stricter than the usual deep equality: prototypes count, and so does the order of keys and members. */
export function expectSame(actual, expected) {
  deepStrictEqual(spelledOut(actual), spelledOut(expected));
}

function spelledOut(value) {
  if (typeof value !== 'object' || value === null) return value;
  const prototype = Object.getPrototypeOf(value);
  const type = prototype === Object.prototype ? 'plain' : prototype && `${prototype.constructor.name} instance`;
  if (value instanceof Date) return [type, value.getTime()];
  if (value instanceof Uint8Array) return [type, Buffer.from(value).toString('hex')];
  if (value instanceof Map || value instanceof Set) return [type, Array.from(value, spelledOut)];
  return [type, Object.entries(value).map(([key, item]) => [key, spelledOut(item)])];
}
