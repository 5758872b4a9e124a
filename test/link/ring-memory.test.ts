import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { loadAddon } from '../../src/link/addon.js';
import { makeRing } from './addon-helpers.mjs';

const RINGS = 30;
const addon = loadAddon();
const make = () => makeRing(addon, { capacity: 32 * 2 ** 20, follows: Array(RINGS).fill([]) });

/** A clone is what another thread gets. */
function open(ring, reader) {
  const clone = structuredClone(ring);
  new addon.RingReader(clone, reader);
  return clone;
}

test.each([
  ['made', make],
  ['opened', open],
])('a thread lets go of the rings that it has %s, though it makes no other garbage', async (_, next) => {
  const original = make();
  let freed = 0;
  const registry = new FinalizationRegistry(() => freed++);
  for (let ring = 0; ring < RINGS; ring++) {
    registry.register(next(original, ring).buffer, null);
    await sleep(10);
  }
  expect(freed).toBeGreaterThan(0);
});
