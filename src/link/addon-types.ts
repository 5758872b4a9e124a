// The addon's surface. `memory` is always a view of a whole SharedArrayBuffer, and offsets count from its start.

/**
 * The one writer of a ring. Opening a second, or the same reader twice, throws until the first has been collected or
 * its thread has ended. A successor goes on from what was last published or released.
 */
export interface RingWriter {
  /** The longest record that `tryClaim` takes. */
  readonly maxRecordBytes: number;
  /**
   * Claims the next record and returns the offset of its payload, a multiple of 8, or -1 if the ring has no room
   * for it yet. `tag` is any 32-bit integer, and reaches the readers with the record.
   */
  tryClaim(byteLength: number, tag: number): number;
  /** Shows readers all that has been claimed, and wakes those that are parked. */
  publish(): void;
}

/** A record's length and tag are 32-bit integers at these distances before its payload. */
export const RECORD_LENGTH_BEFORE = 8;
export const RECORD_TAG_BEFORE = 4;

export interface RingReader {
  /** The offset of the next record's payload, or -1 if there is none. */
  tryNext(): number;
  /** Hands back every record that `tryNext` has returned, and wakes whoever is parked behind this reader. */
  release(): void;
}

/** Lets a thread wait for any of its rings. Until it is closed, it keeps the thread's event loop alive. */
export interface Waiter {
  /**
   * A reader is ready when it has a record. A writer is ready when its last claim failed and would now succeed.
   * An end has one waiter at most, and being watched does not keep it from being collected.
   */
  watch(end: RingReader | RingWriter): void;
  unwatch(end: RingReader | RingWriter): void;
  /** Spins for up to that long, a second at most. True as soon as a watched end is ready. */
  spin(microseconds: number): boolean;
  /**
   * Asks for one call of `onWake` when a watched end is ready, after which the caller returns to its event loop.
   * False, with nothing asked, if one is ready already. `onWake` can also come with nothing ready.
   */
  tryPark(): boolean;
  /** Withdraws `tryPark`, so that other threads stop paying to wake this one. */
  unpark(): void;
  close(): void;
}

export interface Addon {
  /** The size of the memory for a ring of `capacity` bytes, a power of two from 4 KiB to 1 GiB, and 1 to 63 readers. */
  ringMemoryBytes(capacity: number, readers: number): number;
  /** Makes zeroed memory a ring. `follows[i]` lists the readers that see each record before reader `i` does. */
  formatRing(memory: Uint8Array, capacity: number, follows: readonly (readonly number[])[]): void;
  RingWriter: new (memory: Uint8Array) => RingWriter;
  RingReader: new (memory: Uint8Array, reader: number) => RingReader;
  Waiter: new (onWake: () => void) => Waiter;
}
