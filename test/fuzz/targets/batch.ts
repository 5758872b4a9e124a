// Tuples with every type of field but `value`.

import * as fc from 'fast-check';
import * as any from '../../codec/arbitraries.js';
import { batchTarget } from '../batches.js';

const bytes = fc.uint8Array({ maxLength: 60 }).map((array) => Buffer.from(array));
const SCALARS = {
  string: any.text,
  number: any.number,
  int32: fc.integer(),
  bigint: fc.bigInt(),
  boolean: fc.boolean(),
  bytes,
};
const types = Object.entries(SCALARS).flatMap(([type, values]) => [
  [type, values],
  [`${type}?`, fc.option(values)],
]);
const tuple = fc.record(Object.fromEntries(types), { noNullPrototype: true });
const fields = Object.fromEntries(types.map(([type]) => [type, type]));

export default batchTarget(fields, fc.array(tuple, { minLength: 1, maxLength: 3 }), [
  '\xff\xff\xff\xff',
  '\xff\0\0\0\0',
]);
