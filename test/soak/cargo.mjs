// What the tuples of a soak carry. All of it follows from their number, so any bolt can check it.

import { isDeepStrictEqual } from 'node:util';
import { value } from 'waterspout';

const KEYS = 97;
const LARGE_EVERY = 250;
/** The last is more than a ring holds. */
const LARGE_BYTES = [20_000, 70_000, 300_000, 1_200_000];
const PATTERN = Buffer.alloc(LARGE_BYTES.at(-1) + 251, Buffer.from(Array.from({ length: 251 }, (_, index) => index)));

/** `play` is 0, unless the spout knows that it may have emitted the tuple before. Then it differs each time. */
export const STUB = { source: 'string', n: 'number', play: 'number', key: 'int32' };
export const CARGO = { ...STUB, doc: value(), blob: 'bytes' };

export const stubOf = ({ source, n, play, key }) => ({ source, n, play, key });

export function cargoOf(source, n, play = 0) {
  const bytes = n % LARGE_EVERY === 0 ? LARGE_BYTES[(n / LARGE_EVERY) % LARGE_BYTES.length] : n % 200;
  // Several shapes, since the codec learns them.
  const doc = { name: `né ${n}`, [`part${n % 5}`]: [n / 4, { isOdd: n % 2 === 1 }], at: n % 3 ? null : new Date(n) };
  return { source, n, play, key: n % KEYS, doc, blob: PATTERN.subarray(n % 251).subarray(0, bytes) };
}

export function isIntact({ source, n, key, doc, blob }) {
  const expected = cargoOf(source, n);
  return key === expected.key && expected.blob.equals(blob) && isDeepStrictEqual(doc, expected.doc);
}
