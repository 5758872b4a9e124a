// A channel's writers and readers between threads.

import { memoryOf } from '../codec/batch-layout.js';
import { loadAddon } from '../link/addon.js';
import { RingReceiver, RingSender } from '../link/ring-frames.js';
import { BALLAST_TAG } from './frame-tags.js';
import type { Layout } from './handle.js';
import type { Inlet } from './reader.js';
import { FINISHED, GAVE_UP, Roll } from './roll.js';
import { strategyHere, WaitLoop } from './wait-loop.js';
import type { Outlet } from './writer.js';

/** Small enough that both sides work in their first-level caches. */
const FRAME_BYTES = 16 * 1024;
const FLUSH_INTERVAL_MS = 0.25;

function loopFor({ wait, cores, rings, readers }: Layout): WaitLoop {
  return new WaitLoop(strategyHere(wait, rings.length + readers.length <= cores));
}

export function openRingOutlet(layout: Layout): Outlet {
  const { RingWriter, Escrow } = loadAddon();
  const roll = new Roll(layout);
  const party = roll.takeWriter();
  const memory = memoryOf(Buffer.from(layout.rings[party]));
  const presence = roll.presenceOf(party, [memory.bytes]);
  const end = new RingWriter(memory.bytes);
  const loop = loopFor(layout);
  loop.waiter.watch(end);
  // Several frames fit the ring, so the readers have one while the next is written.
  const frameBytes = Math.min(FRAME_BYTES, layout.ringBytes >> 3);
  // A writer that a reader's death has cut short must not look complete to the others.
  let isCutShort = false;
  const isOpen = () => {
    isCutShort ||= roll.findLost(roll.readers) !== undefined;
    return !isCutShort;
  };
  const sender = new RingSender(end, memory);
  return {
    loop,
    sender,
    sharedMemory: {
      escrows: layout.escrowIds.map((id) => new Escrow(id, false)),
      charge: (byteLength) => sender.sendBlank(BALLAST_TAG, byteLength),
    },
    batching: { frameBytes, batchBytes: frameBytes, flushIntervalMs: FLUSH_INTERVAL_MS },
    isOpen,
    check() {
      if (!isOpen()) roll.check(roll.readers);
    },
    // A ring shows each frame to its readers at once.
    transmit() {},
    tryFinish() {
      if (!isCutShort) presence.leave(FINISHED);
      return !isCutShort;
    },
    close() {
      presence.leave(GAVE_UP);
      loop.waiter.close();
    },
  };
}

export function openRingInlet(layout: Layout, reader: number): Inlet {
  const { RingReader, Escrow } = loadAddon();
  const roll = new Roll(layout);
  roll.takeReader(reader);
  const memories = layout.rings.map((ring) => memoryOf(Buffer.from(ring)));
  const views = memories.map(({ bytes }) => bytes);
  const presence = roll.presenceOf(roll.readers[reader], views);
  const loop = loopFor(layout);
  const receivers = memories.map((memory) => {
    const end = new RingReader(memory.bytes, reader);
    loop.waiter.watch(end);
    return new RingReceiver(end, memory);
  });
  const leaders = layout.leaders[reader].map((leader) => roll.readers[leader]);
  const ahead = leaders.length > 0 ? leaders : roll.writers;
  // Through others too: a leader that loses its own leader gives up.
  const isCutOff = () => roll.findLost(leaders) !== undefined;
  const escrow = new Escrow(layout.escrowIds[reader], true);
  return {
    loop,
    receivers,
    escrow,
    hasEnded: () => roll.haveAllLeft(ahead) || isCutOff(),
    check: () => roll.check([...leaders, ...roll.writers]),
    close(isDrained) {
      presence.leave(isDrained && !isCutOff() ? FINISHED : GAVE_UP);
      escrow.abandon();
      loop.waiter.close();
    },
  };
}
