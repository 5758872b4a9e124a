import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('typed tests compile, and each mistake in them is a compile error', () => {
  expect(String(execFileSync('npx', ['--no', '--', 'tsc', '--project', 'test/testing/fixtures']))).toBe('');
});
