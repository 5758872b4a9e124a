import { finishHash } from '../grouping/hash.js';

/** Odd, so that the counter passes through every 32-bit value. */
const STEP = 0x9e3779b9;

/** Uniform in [0, 1), and the same sequence for the same seed. */
export function seededRandom(seed: number): () => number {
  let counter = finishHash(seed);
  return () => {
    counter = (counter + STEP) | 0;
    return (finishHash(counter) >>> 0) / 2 ** 32;
  };
}
