import { markAsUntransferable } from 'node:worker_threads';
import { View } from '../base/view.js';
import { hastenScavenge } from './scavenge.js';

/** Small copies share a slab, so this bounds what a kept Buffer pins. */
const SLAB_BYTES = 8192;
/** Up to here a loop beats the native call. */
const LOOP_BYTES = 32;
const { copy } = Buffer.prototype as Buffer;

let slab = new ArrayBuffer(0);
let slabUsed = SLAB_BYTES;

/** A Buffer of the receiver's own. */
export function copyBytes(source: Uint8Array, start: number, length: number): Buffer {
  const own = length > SLAB_BYTES / 2 ? ownBuffer(length) : cutFromSlab(length);
  copyInto(own, 0, source, start, length);
  return own;
}

/** Where memory is shared, `set` moves a word at a time, or a byte if the two are not aligned alike. `copy` does not. */
export function copyInto(target: Buffer, at: number, source: Uint8Array, start: number, length: number): void {
  if (length <= LOOP_BYTES) for (let i = 0; i < length; i++) target[at + i] = source[start + i];
  else copy.call(source, target, at, start, start + length);
}

function ownBuffer(length: number): Buffer {
  hastenScavenge(length);
  return Buffer.allocUnsafeSlow(length);
}

function cutFromSlab(length: number): Buffer {
  if (slabUsed + length >= SLAB_BYTES) {
    slab = new ArrayBuffer(SLAB_BYTES);
    slabUsed = 0;
    // A receiver that transferred its Buffer would otherwise empty its neighbours' too.
    markAsUntransferable(slab);
  }
  const cut = new View(slab, slabUsed, length);
  slabUsed += (length + 7) & ~7;
  return cut;
}

/** The same bytes as a Buffer, with no copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  if (Buffer.isBuffer(bytes)) return bytes;
  // Bytes that were transferred away are empty, and their memory can have no new view.
  return bytes.length === 0 ? Buffer.alloc(0) : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The same bytes as a plain Uint8Array, with no copy. */
export function asUint8Array(bytes: Buffer): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}
