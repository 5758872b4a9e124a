import { loadAddon } from './addon.js';
import type { Waiter } from './addon-types.js';
import type { Link } from './link.js';
import { FRAME_BATCH_BYTES, OpenRings, type RingPair } from './open-rings.js';
import { RingSender } from './ring-frames.js';
import { openSocketLink, type SocketEnd } from './socket-end.js';

/** The memory of one end of a link. It can be posted to the thread that will open it. */
export interface LinkEnd {
  readonly data: RingPair;
  readonly control: RingPair;
  /** Present if another thread is at the far end of the rings. */
  readonly escrowIds?: { readonly outgoing: number; readonly incoming: number };
  /** Present if a socket is at the far end of the rings. */
  readonly socket?: SocketEnd;
}

/** Control frames are small, and their ring need not grow with the one for data. */
const CONTROL_RING_BYTES = 256 * 1024;

/** The two ends of a new link. */
export function createLink(ringBytes: number): [LinkEnd, LinkEnd] {
  const data = createPair(ringBytes);
  const control = createPair(Math.min(ringBytes, CONTROL_RING_BYTES));
  const escrowIds = { outgoing: loadAddon().newEscrowId(), incoming: loadAddon().newEscrowId() };
  const mirror = <T>({ outgoing, incoming }: { outgoing: T; incoming: T }) => ({
    outgoing: incoming,
    incoming: outgoing,
  });
  return [
    { data, control, escrowIds },
    { data: mirror(data), control: mirror(control), escrowIds: mirror(escrowIds) },
  ];
}

/** For a link that carries nothing more. Its memory would otherwise stay until every thread had collected it. */
export function discardLink({ data, control }: LinkEnd): void {
  for (const memory of [data.outgoing, data.incoming, control.outgoing, control.incoming])
    loadAddon().discardRecords(new Uint8Array(memory));
}

/** `leaders` has a list for each reader, of those that it follows. By default there is one reader. */
export function createRing(capacity: number, leaders: readonly (readonly number[])[] = [[]]): SharedArrayBuffer {
  const addon = loadAddon();
  const memory = new SharedArrayBuffer(addon.ringMemoryBytes(capacity, leaders.length));
  addon.formatRing(new Uint8Array(memory), capacity, leaders);
  return memory;
}

function createPair(capacity: number): RingPair {
  return { outgoing: createRing(capacity), incoming: createRing(capacity) };
}

/** `waiter` is woken by whatever arrives, and by room for what was waiting to leave. */
export function openLink(end: LinkEnd, waiter: Waiter | null): Link {
  if (end.socket) return openSocketLink(end, waiter);
  const data = new OpenRings(end.data, waiter);
  const control = new OpenRings(end.control, waiter);
  const { Escrow } = loadAddon();
  const ids = end.escrowIds;
  const duplexOf = ({ writer, outgoing, receiver }: OpenRings) => ({
    sender: new RingSender(writer, outgoing),
    receiver,
  });
  return {
    data: duplexOf(data),
    control: duplexOf(control),
    ...(ids && {
      sharedMemory: { outgoing: new Escrow(ids.outgoing, false), incoming: new Escrow(ids.incoming, true) },
    }),
    batchBytes: FRAME_BATCH_BYTES,
    // A ring shows each frame to its reader at once.
    transmit() {},
    fetch() {},
    close() {
      data.unwatch();
      control.unwatch();
    },
  };
}
