import { expect, test } from 'vitest';
import { EdgeIds } from '../../src/ack/edge-ids.js';
import { seededRandom } from '../../src/testing/seeded-random.js';

function take(seed, length) {
  const ids = new EdgeIds(seededRandom(seed));
  return Array.from({ length }, () => (BigInt(ids.next() >>> 0) << 32n) | BigInt(ids.next() >>> 0));
}

/** How many of the vectors are independent under XOR. */
function rankOf(vectors) {
  const basis = [];
  for (const vector of vectors) {
    let rest = vector;
    for (const base of basis) if ((rest ^ base) < rest) rest ^= base;
    if (rest !== 0n) basis.push(rest);
  }
  return basis.length;
}

test('ids do not repeat, within an executor or between them', () => {
  expect(new Set([1, 2, 3, 4].flatMap((seed) => take(seed, 25_000))).size).toBe(100_000);
});

// An XOR-linear generator with this much state would give a rank of 128 at the most.
test('no pattern of ids cancels out wherever it is laid on the sequence', () => {
  const ids = take(1, 400);
  const windows = ids.slice(0, 300).map((_, at) => ids.slice(at, at + 8).reduce((all, id) => (all << 64n) | id));
  expect(rankOf(windows)).toBe(300);
});
