import { expect, test } from 'vitest';
import { counted } from '../../src/base/amounts.js';

test('a count is not rounded', () => {
  expect([1, 1.5, 1024].map((count) => counted(count, 'call'))).toEqual(['1 call', '1.5 calls', '1,024 calls']);
});
