import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { HASH_SEED, hashNumber, hashString, hashValue, keyGroupOf } from '../../src/grouping/hash.js';

fc.configureGlobal({ seed: 3 });

// Key, hash and key group. A change here would move users' keys to other tasks between releases.
const PINNED = [
  ['', -2128831035, 2739],
  ['waterspout', 1724422903, 2109],
  ['größe 🌊', -110205628, 1429],
  [0, 1185857385, 3638],
  [-1, 454713902, 522],
  [2 ** 31, 863608426, 2960],
  [0.1, 1413211955, 3478],
  [Infinity, 1619605898, 3590],
  [7n, 408961501, 2311],
  [-(2n ** 63n), -455593686, 3860],
  [2n ** 80n, -110478839, 205],
  [true, -670841180, 3710],
  [false, -680752628, 3399],
  [null, -725196970, 3347],
  [Uint8Array.of(0, 255), -763902046, 2784],
  [[], 1185857385, 3638],
  [['a', 1, null], -201344469, 1686],
];

const hashOf = (key) => hashValue(HASH_SEED, key);

test('hashes and key groups never change', () => {
  expect(PINNED.map(([key]) => [key, hashOf(key), keyGroupOf(hashOf(key))])).toEqual(PINNED);
});

test('a key hashes alike in a field of its own type, and in an optional or a value field', async () => {
  await fc.assert(
    fc.property(
      fc.integer(),
      fc.string({ unit: 'binary' }),
      fc.oneof(fc.integer(), fc.double()),
      (running, text, number) => {
        expect(hashString(running, text)).toBe(hashValue(running, text));
        expect(hashNumber(running, number)).toBe(hashValue(running, number));
      },
    ),
  );
});

test('keys that a Map takes for equal hash equally, and bytes by their content', async () => {
  const otherNaN = new Float64Array(BigUint64Array.of(0xfff8_0000_0000_beefn).buffer)[0];
  expect([-0, otherNaN, [-0, otherNaN]].map(hashOf)).toEqual([0, Number.NaN, [0, Number.NaN]].map(hashOf));
  await fc.assert(
    fc.property(fc.uint8Array(), (bytes) => {
      expect(hashOf(Buffer.concat([Buffer.of(1), bytes]).subarray(1))).toBe(hashOf(bytes));
    }),
  );
});

test.each([
  ['counters', (index) => index],
  ['multiples of 4,096', (index) => index * 4096],
  ['timestamps', (index) => 1.7e12 + index * 1000],
  ['fractions', (index) => index / 64],
  ['bigints', (index) => BigInt(index) << 32n],
  ['names', (index) => `user-${index}`],
  ['bytes', (index) => Uint8Array.of(index >> 8, index)],
  ['pairs', (index) => [index >> 8, index & 255]],
])('%s are dealt evenly', (_, keyAt) => {
  const groups = Array.from({ length: 60_000 }, (_, index) => keyGroupOf(hashOf(keyAt(index))));
  for (const tasks of [2, 3, 8, 15]) {
    const loads = Array(tasks).fill(0);
    for (const group of groups) loads[group % tasks]++;
    expect(Math.max(...loads) / (groups.length / tasks)).toBeLessThan(1.06);
  }
});
