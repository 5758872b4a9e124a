import type { Escrow } from './blocks.js';

/**
 * A block takes no room in a ring and no time to decode, so flow control charges one byte for this many of its own.
 * At full price only two large blocks could be on their way, and each thread would wait out the other's collections.
 */
export const BLOCK_BYTES_PER_CHARGED_BYTE = 16;

/** Shorter bytes are copied into a batch, a ring and out again in less time than a block takes to make and collect. */
export const SMALLEST_PARCEL_BYTES = 32 * 1024;

export interface Loan {
  /** Null for a parcel, of which this thread has no view. */
  readonly block: ArrayBuffer | null;
  readonly id: number;
  /** Where its handle is in the batch. */
  readonly at: number;
  readonly chargedBytes: number;
}

/** The blocks whose handles are in the batch that is being written. */
export class Loans {
  /** One for each receiver of the batch, or none if they do not share this thread's memory. */
  escrows: readonly Escrow[] = [];
  /** What flow control adds to the batch's size for them. */
  chargedBytes = 0;
  private open: Loan[] = [];
  /** Sending a block again cannot make memory grow, so only its first time is charged: all of it, whatever the view. */
  private readonly charged = new WeakSet<ArrayBuffer>();

  /** Null if some receiver cannot take a handle, and the bytes must be copied. */
  tryLend(block: ArrayBuffer, at: number): Loan | null {
    const id = this.tryDeposit(block);
    if (id === null) return null;
    const chargedBytes = this.charged.has(block) ? 0 : Math.ceil(block.byteLength / BLOCK_BYTES_PER_CHARGED_BYTE);
    if (chargedBytes > 0) this.charged.add(block);
    return this.add({ block, id, at, chargedBytes });
  }

  /** Gives each receiver its own copy in a block, which is charged in full. Null if the bytes should go in the batch. */
  tryParcel(bytes: Uint8Array, at: number): Loan | null {
    const id = bytes.length < SMALLEST_PARCEL_BYTES ? null : this.tryDeposit(bytes);
    if (id === null) return null;
    return this.add({ block: null, id, at, chargedBytes: bytes.length });
  }

  /** The batch will be sent, so its loans are the receivers' to end. Their charge stands until `rewind`. */
  seal(): void {
    if (this.open.length > 0) this.open = [];
  }

  /** Takes back the loans whose handles were at `at` or later, unless they were sealed. */
  rewind(at: number): void {
    const { open } = this;
    while (open.length > 0 && open[open.length - 1].at >= at) {
      const { block, id, chargedBytes } = open.pop() as Loan;
      for (const escrow of this.escrows) escrow.withdraw(id);
      if (block !== null && chargedBytes > 0) this.charged.delete(block);
    }
    this.chargedBytes = open.reduce((sum, loan) => sum + loan.chargedBytes, 0);
  }

  private add(loan: Loan): Loan {
    this.chargedBytes += loan.chargedBytes;
    this.open.push(loan);
    return loan;
  }

  private tryDeposit(memory: ArrayBuffer | Uint8Array): number | null {
    const { escrows } = this;
    let id: number | null = null;
    for (let index = 0; index < escrows.length; index++) {
      const escrow = escrows[index];
      const deposited: number | null = ArrayBuffer.isView(memory)
        ? escrow.depositCopy(memory, id)
        : escrow.deposit(memory);
      if (deposited === null) {
        for (let earlier = 0; earlier < index; earlier++) escrows[earlier].withdraw(id as number);
        return null;
      }
      id = deposited;
    }
    return id;
  }
}
