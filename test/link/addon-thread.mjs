// The parts that other threads play in the addon's tests.

import { fileURLToPath } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import load from 'node-gyp-build';
import { drain, makeRing, send, whenever } from './addon-helpers.mjs';

const addon = load(fileURLToPath(new URL('../..', import.meta.url)));
const { RingReader, RingWriter, Waiter } = addon;

function wakeSelf(onWake) {
  const memory = makeRing(addon);
  const waiter = new Waiter(onWake);
  const reader = new RingReader(memory, 0);
  const writer = new RingWriter(memory);
  waiter.watch(reader);
  waiter.tryPark();
  send(writer);
}

const roles = {
  /** Sends the numbers below `count`, in records of many lengths. */
  count({ memory, count }) {
    const writer = new RingWriter(memory);
    let next = 0;
    whenever(addon, writer, () => {
      for (; next < count; next++) {
        const length = next % 300;
        const offset = writer.tryClaim(length, next);
        if (offset < 0) return false;
        memory.fill(next, offset, offset + length);
        writer.publish();
      }
      return true;
    });
  },

  /** Answers each of `count` records with one of its own. */
  echo({ memory, replies, count }) {
    const reader = new RingReader(memory, 0);
    const writer = new RingWriter(replies);
    let answered = 0;
    whenever(addon, reader, () => {
      if (reader.tryNext() < 0) return false;
      reader.release();
      send(writer);
      return ++answered === count;
    });
  },

  make() {
    const memory = makeRing(addon, { capacity: 1 << 20 });
    const writer = new RingWriter(memory);
    for (let length = 0; length < 100; length++) writer.tryClaim(length, 0);
    writer.publish();
    parentPort.postMessage(memory);
  },

  parking({ memory }) {
    const reader = new RingReader(memory, 0);
    whenever(addon, reader, () => void drain(reader));
    parentPort.postMessage('started');
  },

  spinning({ memory }) {
    const reader = new RingReader(memory, 0);
    const waiter = new Waiter(() => {});
    waiter.watch(reader);
    parentPort.postMessage('started');
    for (;;) if (waiter.spin(100)) drain(reader);
  },

  publishing({ replies }) {
    const writer = new RingWriter(replies);
    parentPort.postMessage('started');
    for (;;) send(writer);
  },

  'inside onWake': () =>
    wakeSelf(() => {
      parentPort.postMessage('started');
      for (;;);
    }),

  'making waiters'() {
    parentPort.postMessage('started');
    for (;;) new Waiter(() => {}).close();
  },

  'making blocks'() {
    const escrow = new addon.Escrow(addon.newEscrowId(), true);
    parentPort.postMessage('started');
    for (;;) escrow.withdraw(escrow.depositCopy(new Uint8Array(addon.allocateBlock(8)), null));
  },

  'making mistakes'() {
    parentPort.postMessage('started');
    for (;;) {
      try {
        addon.ringMemoryBytes(1, 1);
      } catch {}
    }
  },

  throwing: ({ thrown }) =>
    wakeSelf(() => {
      throw thrown;
    }),

  exiting: () => wakeSelf(() => process.exit(7)),

  microtask: () => wakeSelf(() => queueMicrotask(() => process.exit(8))),
};

roles[workerData.role](workerData);
