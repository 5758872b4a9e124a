import { expect, test } from 'vitest';
import { returnScratch, takeScratch } from '../../src/codec/scratch.js';

const MIB = 2 ** 20;

test('memory is used again once it is back, and by one taker at a time', () => {
  const first = takeScratch(MIB - 1);
  expect(takeScratch(MIB).buffer === first.buffer).toBe(false);
  returnScratch(first);
  returnScratch(first);
  expect([takeScratch(MIB), takeScratch(MIB)].map(({ buffer }) => buffer === first.buffer)).toEqual([true, false]);
});

test("another's memory is never handed out", () => {
  const own = Buffer.allocUnsafeSlow(2 * MIB);
  returnScratch(own);
  expect(takeScratch(2 * MIB).buffer === own.buffer).toBe(false);
});

test('a thread keeps 16 MiB at most', () => {
  const takeMany = () => Array.from({ length: 40 }, () => takeScratch(MIB));
  const before = takeMany();
  before.forEach(returnScratch);
  expect(takeMany().filter(({ buffer }) => before.some((other) => other.buffer === buffer)).length).toBe(16);
});
