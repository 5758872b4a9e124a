// Records of 8 bytes through a ring and out again on one thread: the cost of the calls, with no cache lines to move.

import assert from 'node:assert/strict';
import { loadAddon } from '../../../src/link/addon.js';
import { microRate } from '../shared/micro-rate.js';

export interface RingParams {
  readonly recordsPerPublish: number;
}

const CAPACITY_BYTES = 2 ** 20;
const RECORDS = 1024;

export function measure({ recordsPerPublish }: RingParams) {
  const addon = loadAddon();
  const memory = new Uint8Array(new SharedArrayBuffer(addon.ringMemoryBytes(CAPACITY_BYTES, 1)));
  addon.formatRing(memory, CAPACITY_BYTES, [[]]);
  const view = new DataView(memory.buffer);
  const writer = new addon.RingWriter(memory);
  const reader = new addon.RingReader(memory, 0);
  let written = 0;
  let readInOrder = 0;
  const { rate, handled } = microRate(RECORDS, () => {
    for (let record = 1; record <= RECORDS; record++) {
      view.setFloat64(writer.tryClaim(8, 0), written++, true);
      if (record % recordsPerPublish === 0) writer.publish();
    }
    for (let offset = reader.tryNext(); offset >= 0; offset = reader.tryNext()) {
      if (view.getFloat64(offset, true) === readInOrder) readInOrder++;
    }
    reader.release();
  });
  assert.equal(readInOrder, handled);
  return { rate };
}
