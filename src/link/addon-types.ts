// The addon's surface. `memory` is always a view of a whole SharedArrayBuffer, and offsets count from its start.

import type { Binary } from '../base/binary.js';
import type { BlockAddon } from './block-types.js';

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

/** Tells the other ends of some rings that one party has gone. Read its word after `tryPark` to miss nothing. */
export interface Presence {
  /** Sets the word, a byte, and wakes all who are parked on the rings. Only the first call does anything. */
  leave(farewell: number): void;
}

/** Lets a thread wait for any of its rings. Until it is closed, it keeps the thread's event loop alive. */
export interface Waiter {
  /**
   * A reader is ready when it has a record. A writer is ready when its last claim failed and would now succeed.
   * An end has one waiter at most, and being watched does not keep it from being collected.
   */
  watch(end: RingReader | RingWriter): void;
  unwatch(end: RingReader | RingWriter): void;
  /** Spins for up to that long, a second at most, and polls its sockets. True as soon as a watched end is ready. */
  spin(microseconds: number): boolean;
  /**
   * Asks for one call of `onWake` when a watched end is ready, after which the caller returns to its event loop.
   * False, with nothing asked, if one is ready already. `onWake` can also come with nothing ready.
   */
  tryPark(): boolean;
  /** Withdraws `tryPark`, so that other threads stop paying to wake this one. */
  unpark(): void;
  /** False lets the thread end though this waiter is open, as `unref` does for a timer. */
  keepAlive(keeps: boolean): void;
  close(): void;
}

/** A listening socket. Until it is closed, it keeps the thread's event loop alive. */
export interface Listener {
  readonly port: number;
  /** Asks for one call of `onPending`, when there is a connection to accept. */
  wait(): void;
  close(): void;
}

/** How a pump ended. Only a refusal says that trying again would not help. */
export interface Outcome {
  readonly kind: 'finished' | 'broken' | 'refused';
  readonly reason: string;
}

/**
 * Moves frames between a socket and a link's rings, which it may be given in either order. Its heartbeats run once
 * both hellos are on their way. Until it is closed, it keeps the thread's event loop alive.
 */
export interface Pump {
  /** Names it to a `Driver` on any thread. */
  readonly id: number;
  /** `address` is in numbers. */
  connect(address: string, port: number, bufferBytes: number | null): void;
  /** Takes the next connection and says where it is from, or returns null if there is none. */
  tryAccept(listener: Listener): { address: string; port: number } | null;
  /** Takes over the socket of a pump that has no rings. */
  adopt(other: Pump): void;
  /** The rings are control's and then data's, the outgoing one first. */
  carry(rings: readonly Uint8Array[], maxFrameBytes: number, sendThreads: number, receiveThreads: number): void;
  sendHello(bytes: Uint8Array): void;
  /** The other side's, once it has arrived. */
  hello(): Buffer | null;
  outcome(): Outcome | null;
  close(): void;
}

/** Drives a pump from this thread. Until it is closed, it keeps the thread's event loop alive. */
export interface Driver {
  /** Writes what is in the outgoing rings, or has the I/O thread do so. False if the pump has ended. */
  transmit(): boolean;
  /** Does now what the event loop would do. */
  fetch(): void;
  /** Says that the link is ending, and whether its last frame is in the rings yet. */
  finish(isDrained: boolean): void;
  close(): void;
}

export interface Addon extends Binary, BlockAddon {
  /** The size of the memory for a ring of `capacity` bytes, a power of two from 4 KiB to 1 GiB, and 1 to 63 readers. */
  ringMemoryBytes(capacity: number, readers: number): number;
  /** Makes zeroed memory a ring. `follows[i]` lists the readers that see each record before reader `i` does. */
  formatRing(memory: Uint8Array, capacity: number, follows: readonly (readonly number[])[]): void;
  /** Gives the pages of a ring's records back to the system. Any that have not been read are lost. */
  discardRecords(memory: Uint8Array): void;
  /** On Linux, the kernel kills this process when the thread that started it ends, even if this one is stopped. */
  dieWithParent(): void;
  /** The word is `words[index]`. If the thread ends before `leave`, it is set to `onThreadExit`. */
  Presence: new (
    words: Uint8Array,
    index: number,
    rings: readonly Uint8Array[],
    onThreadExit: number,
  ) => Presence;
  RingWriter: new (memory: Uint8Array) => RingWriter;
  RingReader: new (memory: Uint8Array, reader: number) => RingReader;
  Waiter: new (onWake: () => void) => Waiter;
  Listener: new (onPending: () => void, address: string, port: number, bufferBytes: number | null) => Listener;
  /** `onChange` follows the other side's hello, and the outcome. */
  Pump: new (
    onChange: () => void,
    secret: string | null,
    batchBytes: number,
    heartbeatTimeoutMs: number,
  ) => Pump;
  /** `waiter` polls the socket while it spins, and is woken by it directly. */
  Driver: new (
    onEnd: () => void,
    pump: number,
    reads: boolean,
    writes: boolean,
    waiter: Waiter | null,
  ) => Driver;
}
