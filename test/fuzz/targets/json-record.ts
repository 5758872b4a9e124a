// A line of `jsonLines`, or a Kafka record's value.

import * as fc from 'fast-check';
import { recordParser } from '../../../src/base/json-record.js';

const parse = recordParser({ text: 'string', big: 'bigint', bytes: 'bytes?', constructor: 'bigint?' });

export default {
  samples: fc.record({
    text: fc.string({ unit: 'binary' }),
    big: fc.bigInt(),
    bytes: fc.uint8Array().map((array) => Buffer.from(array)),
    quote: fc.constantFrom('', '"'),
    alphabet: fc.constantFrom('base64', 'base64url'),
  }),
  tokens: ['"', '\\"', '\\', '[', '{"big":', '9', '-', '.5', 'e400', '=', ',"constructor":1e30', ',"__proto__":1'],
  write: ({ text, big, bytes, quote, alphabet }) =>
    Buffer.from(`{"text":${JSON.stringify(text)},"big":${quote}${big}${quote},"bytes":"${bytes.toString(alphabet)}"}`),
  read: (line) => ({ ...parse(String(line)) }),
  expected: ({ text, big, bytes }) => ({ text, big, bytes }),
  isRefusal: ({ code }) => code === 'INVALID_TUPLE',
};
