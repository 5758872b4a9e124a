// The part of the addon's surface that is behind `allocate` and parcels.

import type { Escrow } from '../codec/blocks.js';

export interface NativeEscrow extends Escrow {
  /** Lets go of every deposit, and refuses more. The receiver's end does so when it is collected or its thread ends. */
  abandon(): void;
}

export interface BlockAddon {
  /** From 1 byte to 1 GiB of zeroes. They are freed when no thread has a view of them, and no escrow a deposit. */
  allocateBlock(byteLength: number): ArrayBuffer;
  /** The size of all blocks in the process that have not been freed. */
  liveBlockBytes(): number;
  newEscrowId(): number;
  /** One end of the escrow with that id. It has one receiver, and any number of senders. */
  Escrow: new (
    id: number,
    isReceiver: boolean,
  ) => NativeEscrow;
}
