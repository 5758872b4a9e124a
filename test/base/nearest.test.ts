import { expect, test } from 'vitest';
import { editDistance, suggest } from '../../src/base/nearest.js';

test.each([
  ['', 'open', 4],
  ['tickMS', 'tickMs', 0],
  ['ouput', 'output', 1],
  ['opne', 'open', 1],
  ['paralellism', 'parallelism', 1],
  ['kitten', 'sitting', 3],
])('%j is as far from %j as %i edits', (one, other, edits) => {
  expect(editDistance(one, other)).toBe(edits);
  expect(editDistance(other, one)).toBe(edits);
});

test('suggests the nearest name, and lists the choice when none is near', () => {
  expect(suggest('cont', ['counts', 'count', 'word'])).toBe('Did you mean "count"?');
  expect(suggest('zebra', ['count', 'word'])).toBe('Use one of "count", "word"');
  const many = Array.from({ length: 100 }, (_, index) => `f${index}`);
  expect(suggest('zebra', many)).toMatch(/"f19", …$/);
});
