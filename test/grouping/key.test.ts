import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { value } from '../../src/codec/fields.js';
import { keyOfBolt } from '../../src/grouping/key.js';
import { graphWith } from '../topology/topologies.js';

// Few values, which look alike when written out, so that equal and nearly equal keys are common.
const anyScalar = fc.constantFrom('', '1', '1;', 's1:1', 'null', 'true', 1, 11, 1n, true, null, Number.NaN);
const anyKey = fc.oneof(
  anyScalar,
  fc.array(anyScalar, { maxLength: 2 }),
  fc.constantFrom(Buffer.from('1'), Buffer.of()),
);

test.each([[['a']], [['a', 'b']]])(
  'keyOf by %j is the same for two tuples only if those fields are',
  async (fields) => {
    const graph = graphWith(({ words, bolt }) => bolt('keyed', [words.fieldsGrouping(...fields)]), {
      output: { a: value(), b: value() },
    });
    const keyOf = keyOfBolt(graph.components[1]);
    const tuples = await fc.sample(fc.record({ a: anyKey, b: anyKey }), { seed: 3, numRuns: 400 });
    const keyed = tuples.map((tuple) => ({ key: keyOf(tuple), fields: fields.map((name) => tuple[name]) }));
    const disagrees = (one) =>
      keyed.some((other) => Object.is(one.key, other.key) !== isDeepStrictEqual(one.fields, other.fields));
    expect(keyed.filter(disagrees)).toEqual([]);
  },
);
