// `value` fields, with objects both rare and so frequent that they travel by their shape.

import * as fc from 'fast-check';
import { value } from '../../../src/codec/fields.js';
import * as any from '../../codec/arbitraries.js';
import { batchTarget } from '../batches.js';

const plain = (fields) => fc.record(fields, { noNullPrototype: true });
const line = plain({ sku: fc.string(), count: fc.integer(), price: any.number });
const order = plain({ id: fc.nat(), lines: fc.array(line, { maxLength: 3 }), note: any.anyValue });
const tuple = plain({ x: fc.oneof(any.anyValue, order) });

/** Each tag, alone and with a count of one. */
const tags = Array.from({ length: 32 }, (_, tag) => String.fromCharCode(tag)).flatMap((tag) => [
  tag,
  `${tag}\x01\0\0\0`,
]);

export default batchTarget({ x: value() }, fc.array(tuple, { minLength: 1, maxLength: 3 }), tags);
