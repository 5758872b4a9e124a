import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('a typed topology compiles, and each mistake in it is a compile error', () => {
  const { status, stdout } = spawnSync('npx', ['--no', '--', 'tsc', '--project', 'test/topology/fixtures'], {
    encoding: 'utf8',
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
