import type { Memory } from '../codec/batch-layout.js';
import type { Escrow } from '../codec/blocks.js';
import { copyInto } from '../codec/copy-bytes.js';

/** Bytes that can write themselves to where they are going. */
export interface FrameBody {
  copyTo(memory: Memory, offset: number): void;
}

export interface FrameSender {
  /** Never refuses: what does not fit yet waits in order. Credits bound how much that can be. `tag` is not negative. */
  send(tag: number, byteLength: number, body: FrameBody): void;
  /** Moves on what was waiting. True if anything moved. */
  flush(): boolean;
  readonly isEmpty: boolean;
}

export type FrameHandler = (tag: number, memory: Memory, offset: number, byteLength: number) => void;

export interface FrameReceiver {
  /** The memory of the frames that `poll` hands out only until `release`. Any other is the handler's to keep. */
  readonly lent: Memory;
  /** Hands each frame that has arrived to `handler`. True if anything arrived, even part of a frame. */
  poll(handler: FrameHandler, mostRecords?: number): boolean;
  release(): void;
}

/** Frames in both directions, each in order. */
export interface Duplex {
  readonly sender: FrameSender;
  readonly receiver: FrameReceiver;
}

/** One executor's end of its connection to another. Data never holds up control. */
export interface Link {
  readonly data: Duplex;
  readonly control: Duplex;
  /** Present if the two ends share memory, so that blocks can cross as handles. */
  readonly sharedMemory?: { readonly outgoing: Escrow; readonly incoming: Escrow };
  /** How large a data frame should grow before it is sent. */
  readonly batchBytes: number;
  /** Starts all that has been sent on its way. Until then a link may gather up to `batchBytes` of it. */
  transmit(): void;
  /** Takes in what has arrived, for a caller that cannot wait for the event loop to do so. */
  fetch(): void;
  close(): void;
}

/** A body that is in memory already. */
export function bodyOf(bytes: Uint8Array): FrameBody {
  return { copyTo: (memory, offset) => copyInto(memory.bytes, offset, bytes, 0, bytes.length) };
}
