// What the tests of `allocate` use on any thread.

import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { allocate } from 'waterspout';

export const MIB = 1024 * 1024;

const addon = createRequire(import.meta.url)('node-gyp-build')(fileURLToPath(new URL('../..', import.meta.url)));

/** Of the whole process, in which the tests of one file run one after another. */
export const liveMebibytes = () => addon.liveBlockBytes() / MIB;

/** A fresh mebibyte that is `n` throughout. */
export const filled = (n) => allocate(MIB).fill(n);

export const isFilled = (bytes, n) => bytes.length > 0 && bytes.equals(Buffer.alloc(bytes.length, n));
