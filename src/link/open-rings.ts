import { type Memory, memoryOf } from '../codec/batch-layout.js';
import { loadAddon } from './addon.js';
import type { RingReader, RingWriter, Waiter } from './addon-types.js';
import { RingReceiver } from './ring-frames.js';

export interface RingPair {
  readonly outgoing: SharedArrayBuffer;
  readonly incoming: SharedArrayBuffer;
}

/** A data frame stops growing here, so that its reader can start on it while it is still in the cache. */
export const FRAME_BATCH_BYTES = 64 * 1024;

/** This thread's ends of a pair of rings, watched by its waiter. */
export class OpenRings {
  readonly outgoing: Memory;
  readonly writer: RingWriter;
  readonly receiver: RingReceiver;
  private readonly reader: RingReader;

  constructor(
    pair: RingPair,
    private readonly waiter: Waiter | null,
  ) {
    const addon = loadAddon();
    const incoming = memoryOf(Buffer.from(pair.incoming));
    this.outgoing = memoryOf(Buffer.from(pair.outgoing));
    this.writer = new addon.RingWriter(this.outgoing.bytes);
    this.reader = new addon.RingReader(incoming.bytes, 0);
    this.receiver = new RingReceiver(this.reader, incoming);
    waiter?.watch(this.writer);
    waiter?.watch(this.reader);
  }

  unwatchWriter(): void {
    this.waiter?.unwatch(this.writer);
  }

  unwatch(): void {
    this.unwatchWriter();
    this.waiter?.unwatch(this.reader);
  }
}
