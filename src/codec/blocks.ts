// A block is memory that belongs to no thread. In a `bytes` field, a view of one from `allocate` is written as a handle:
//
//   │ HANDLE │ block's id, a 64-bit float │ byteOffset │ length │ charge │
//
// The rest are 32-bit integers. Other bytes are a blob, which `batch-layout.ts` draws.

import type { BatchReader } from './batch-reader.js';
import type { BatchWriter } from './batch-writer.js';
import { asBuffer, copyBytes } from './copy-bytes.js';
import { keepRegular } from './regulars.js';
import { hastenScavenge } from './scavenge.js';

const HANDLE = -1;

/** Keeps blocks alive while their handles are on the way to one receiver, whatever becomes of the senders. */
export interface Escrow {
  /** Returns the block's id, or null if the receiver has not come yet or has gone. */
  deposit(block: ArrayBuffer): number | null;
  /** The same for a new block, which holds a copy of `bytes`. It goes by `id`, unless that is null. */
  depositCopy(bytes: Uint8Array, id: number | null): number | null;
  /** Undoes one deposit, and gives this thread's view of the block. Null if there is none of that id. */
  withdraw(id: number): ArrayBuffer | null;
}

/** Null until this thread has seen a block, so that other bytes pay for no lookup. */
let blocks: WeakSet<ArrayBufferLike> | null = null;

export function viewOfBlock(block: ArrayBuffer, byteOffset: number, length: number): Buffer {
  blocks ??= new WeakSet();
  blocks.add(block);
  hastenScavenge(block.byteLength);
  return Buffer.from(block, byteOffset, length);
}

function isInBlock(bytes: Uint8Array): bytes is Uint8Array<ArrayBuffer> {
  return blocks !== null && bytes.length > 0 && blocks.has(bytes.buffer);
}

/** For a receiver on this thread. It shares a block, as one on any other thread would. */
export function copyUnlessInBlock(bytes: Uint8Array): Buffer {
  return isInBlock(bytes) ? asBuffer(bytes) : copyBytes(bytes, 0, bytes.length);
}

export function writeBytes(writer: BatchWriter, bytes: Uint8Array): void {
  const loan = isInBlock(bytes) ? writer.loans.tryLend(bytes.buffer, writer.at) : null;
  if (loan === null) writer.blob(bytes);
  else {
    writer.int32(HANDLE);
    writer.number(loan.id);
    writer.int32(bytes.byteOffset);
    writer.int32(bytes.length);
    writer.int32(loan.chargedBytes);
  }
}

export function readBytes(reader: BatchReader): Buffer {
  return reader.view.getInt32(reader.at, true) === HANDLE ? readHandle(reader) : reader.blob();
}

function readHandle(reader: BatchReader): Buffer {
  const block = reader.block();
  const byteOffset = reader.int32();
  const length = reader.int32();
  const chargedBytes = reader.int32();
  reader.chargedBytes += chargedBytes;
  if (blocks?.has(block)) return Buffer.from(block, byteOffset, length);
  // Only a block's first time is charged.
  if (chargedBytes === 0) keepRegular(block);
  return viewOfBlock(block, byteOffset, length);
}
