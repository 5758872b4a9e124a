import { memoryOf } from '../codec/batch-layout.js';
import { loadAddon } from './addon.js';
import type { RingReader, RingWriter, Waiter } from './addon-types.js';
import type { Duplex, Link } from './link.js';
import { RingReceiver, RingSender } from './ring-frames.js';

interface RingPair {
  readonly outgoing: SharedArrayBuffer;
  readonly incoming: SharedArrayBuffer;
}

/** The memory of one end of a link. It can be posted to the thread that will open it. */
export interface LinkEnd {
  readonly data: RingPair;
  readonly control: RingPair;
}

/** Control frames are small, and their ring need not grow with the one for data. */
const CONTROL_RING_BYTES = 256 * 1024;

const RING_BATCH_BYTES = 64 * 1024;

/** The two ends of a new link. */
export function createLink(ringBytes: number): [LinkEnd, LinkEnd] {
  const data = createPair(ringBytes);
  const control = createPair(Math.min(ringBytes, CONTROL_RING_BYTES));
  const mirror = ({ outgoing, incoming }: RingPair) => ({ outgoing: incoming, incoming: outgoing });
  return [
    { data, control },
    { data: mirror(data), control: mirror(control) },
  ];
}

function createPair(capacity: number): RingPair {
  const addon = loadAddon();
  const createRing = () => {
    const memory = new SharedArrayBuffer(addon.ringMemoryBytes(capacity, 1));
    addon.formatRing(new Uint8Array(memory), capacity, [[]]);
    return memory;
  };
  return { outgoing: createRing(), incoming: createRing() };
}

/** `waiter` is woken by whatever arrives, and by room for what was waiting to leave. */
export function openLink(end: LinkEnd, waiter: Waiter | null): Link {
  const addon = loadAddon();
  const watched: (RingReader | RingWriter)[] = [];
  const open = (pair: RingPair): Duplex => {
    const outgoing = memoryOf(Buffer.from(pair.outgoing));
    const incoming = memoryOf(Buffer.from(pair.incoming));
    const writer = new addon.RingWriter(outgoing.bytes);
    const reader = new addon.RingReader(incoming.bytes, 0);
    watched.push(writer, reader);
    return { sender: new RingSender(writer, outgoing), receiver: new RingReceiver(reader, incoming) };
  };
  const data = open(end.data);
  const control = open(end.control);
  for (const ringEnd of watched) waiter?.watch(ringEnd);
  return {
    data,
    control,
    batchBytes: RING_BATCH_BYTES,
    // A ring shows each frame to its reader at once.
    transmit() {},
    fetch() {},
    close() {
      for (const ringEnd of watched) waiter?.unwatch(ringEnd);
    },
  };
}
