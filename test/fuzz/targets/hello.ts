// The first thing that a stranger says.

import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { decodeHello, encodeHello, findMismatch, PROTOCOL_VERSION } from '../../../src/link/hello.js';

const MALFORMED = new Error('malformed hello');

export default {
  samples: fc.record({
    fingerprint: fc.string({ unit: 'grapheme' }).map((text) => `#${text}`),
    worker: fc.integer(),
    incarnation: fc.maxSafeNat(),
    expectedIncarnation: fc.maxSafeNat(),
    link: fc.integer(),
  }),
  write: (hello) => Buffer.from(encodeHello(hello)),
  read(bytes, ours) {
    const hello = decodeHello(bytes);
    if (hello === null) throw MALFORMED;
    const { fingerprint, ...numbers } = hello;
    assert(fingerprint.length <= bytes.length && Object.values(numbers).every(Number.isSafeInteger));
    const mismatch = findMismatch(ours, hello);
    assert(mismatch === null ? fingerprint === ours.fingerprint : mismatch.length < 1000);
    return hello;
  },
  expected: (hello) => ({ version: PROTOCOL_VERSION, ...hello }),
  isRefusal: (error) => error === MALFORMED,
};
