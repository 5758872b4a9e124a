import { expect, test } from 'vitest';
import { value } from '../../src/codec/fields.js';
import { liveHeapBytes } from '../support/resources.mjs';
import { edgeOf } from './edge.js';

const BATCHES = 3000;
const BATCH_UNITS = 4096;
/** The headers of a string and of its window, and the noise of measuring a heap. */
const SLACK_BYTES = 256;

test.each([
  ['short', 'x'.repeat(12), 0],
  ['narrow', 'x'.repeat(36), 1024],
  ['wide', '水'.repeat(36), 1024],
  ['long', 'x'.repeat(600), 0],
])('a kept %s string pins little of its batch', (_, x, pinnedBytes) => {
  const edge = edgeOf({ x: 'string' });
  const tuples = new Array(Math.ceil(BATCH_UNITS / x.length)).fill({ x });
  const kept = Array.from({ length: BATCHES }, () => edge.send(tuples)[3].x);
  const held = liveHeapBytes();
  kept.fill(x);
  // Measured as what letting go of them frees, so that code compiled on the way does not count.
  expect((held - liveHeapBytes()) / BATCHES).toBeLessThan(pinnedBytes + x.length + SLACK_BYTES);
});

test.each([1, 100, 4096, 4097, 100_000])('%i kept bytes pin at most 8 KiB, and no shared memory', (length) => {
  const edge = edgeOf({ field: 'bytes', inside: value() });
  const tuple = { field: Buffer.alloc(length), inside: [Buffer.alloc(length), new Uint8Array(length)] };
  const arrived = [...edge.send(new Array(20).fill(tuple)), edge.copy(tuple)];
  for (const { buffer } of arrived.flatMap(({ field, inside }) => [field, ...inside])) {
    expect(buffer).toBeInstanceOf(ArrayBuffer);
    expect(buffer.byteLength).toBeLessThanOrEqual(Math.max(length, 8192));
  }
});
