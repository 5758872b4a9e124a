import { expect } from 'vitest';
import { testsOf } from '../support/placements.js';
import { sorted } from '../support/run.js';
import { range } from '../support/scenario.mjs';
import fields from './fields.mjs';

const { everywhere } = testsOf(fields);
const thrice = (values) => [values, values, values];

everywhere('every type arrives unchanged, and is still so when it has been kept to the end', async ({ complete }) => {
  const run = await complete('everyType');
  expect(run.values('intact')).toEqual([60, 60, 60]);
});

everywhere('a FlatBuffers table is emitted as bytes, and read through its class', async ({ complete }) => {
  const run = await complete('table');
  expect(run.valuesByTask('got')).toEqual(thrice([0.5, 1.5]));
});

everywhere('a tuple has exactly the declared fields, taken at the moment of the emit', async ({ complete }) => {
  const run = await complete('looseObjects');
  expect(run.valuesByTask('got')).toStrictEqual(thrice([0, 1].map((n) => ({ n, absent: null, bytes: true }))));
});

everywhere('a refused tuple reaches nobody, has no outcome, and harms no neighbour', async ({ complete }) => {
  const run = await complete('wrongValues');
  const refusal = (pattern) => ({ code: 'INVALID_TUPLE', message: expect.stringMatching(pattern) });
  expect(run.values('emit')).toMatchObject([
    null,
    refusal(/"source".*"n".*'1'/),
    refusal(/"source".*"n".*0\.5/),
    refusal(/"source".*"data".*function/i),
    { message: expect.stringContaining('from a getter') },
    refusal(/"source".*null/),
    null,
  ]);
  expect(run.valuesByTask('got')).toEqual(thrice([0, 6]));
  expect(sorted(run.values('ack'))).toEqual([0, 6]);
  expect(await run.counts('source')).toMatchObject({ emitted: 2, acked: 2, failed: 0 });
});

everywhere('tuples larger than a ring arrive whole, in order among small ones', async ({ complete }) => {
  const lengths = [1, 4095, 4096, 4097, 2, 8192, 3, 2 ** 21 + 1, 2 ** 20, 4];
  const run = await complete('sizes', { params: { lengths } });
  expect(run.valuesByTask('got')).toEqual(thrice(lengths));
});

everywhere('maxTupleBytes is one sharp limit on every edge', async ({ complete }) => {
  const lengths = [...range(18).map((step) => 9984 + step), 1];
  const run = await complete('sizes', { maxTupleBytes: 10_000, params: { lengths } });
  const errors = run.values('emit');
  const fitting = errors.findIndex((error) => error !== null);
  expect(fitting).toBeGreaterThan(0);
  for (const error of errors.slice(fitting, -1)) {
    expect(error).toEqual({ code: 'TOO_LARGE', message: expect.stringMatching(/"source".*maxTupleBytes/) });
  }
  expect(run.valuesByTask('got')).toEqual(thrice([...lengths.slice(0, fitting), 1]));
});
