import { expect } from 'vitest';
import { countsOf } from './parts.mjs';

export async function expectExact(run) {
  const { expected, actual } = await countsOf(run);
  expect(actual).toEqual(expected);
  expect(run.values('disorder')).toEqual([]);
  const { source, count } = (await run.app.metrics()).components;
  const total = run.values('total').reduce((sum, each) => sum + each);
  expect([source.emitted, source.acked, source.failed, count.executed]).toEqual([total, total, 0, total]);
}
