/** What a tuple costs beyond its bytes: about the object that it becomes. Empty tuples are not free. */
export const TUPLE_OVERHEAD_BYTES = 32;

export const SMALLEST_WINDOW_BYTES = 512;
export const LARGEST_WINDOW_BYTES = 2 * 1024 * 1024;
const GROWTH = 4;
/** A receiver that never runs dry keeps about this much work waiting for it. */
const QUEUE_MS = 100;
/** So many requests for credit may be unanswered whatever their size, so one large tuple can follow another. */
const FREE_REQUESTS = 2;
/** A receiver that runs dry this often is a fast one, and its window grows to where a few small tuples ask for no grant. */
const BRISK_MS = 0.5;
const BRISK_WINDOW_BYTES = 32 * 1024;

/**
 * The sender's side of the credit protocol, for one receiving task: how many bytes may be on their way to it.
 *
 * The window grows when the sender was held back and the receiver ran dry all the same. When the receiver does not
 * run dry, the window becomes what it consumes in QUEUE_MS. So a fast bolt gets deep queues, and a slow one short.
 *
 * The receiver grants only when asked, so a trickle of tuples wakes no sender. A closed window always has
 * FREE_REQUESTS unanswered, and so is sure to get a grant.
 */
export class CreditWindow {
  bytes = SMALLEST_WINDOW_BYTES;
  /** Spent, and not yet granted back. */
  outstandingBytes = 0;
  private mostBytes = LARGEST_WINDOW_BYTES;
  private unanswered = 0;
  private heldBack = false;
  private periodStart = Number.NaN;
  private grantedInPeriod = 0;
  private ranDryAt = Number.NEGATIVE_INFINITY;

  get isOpen(): boolean {
    return this.outstandingBytes < this.bytes || this.unanswered < FREE_REQUESTS;
  }

  /** Returns whether to ask the receiver for a grant once it has consumed these bytes. `eager` always asks. */
  spend(bytes: number, eager: boolean): boolean {
    this.outstandingBytes += bytes;
    const asks = eager || this.outstandingBytes * 4 >= this.bytes;
    if (asks) this.unanswered++;
    return asks;
  }

  /** From its next change, it grows no further than this. */
  cap(bytes: number): void {
    this.mostBytes = Math.min(LARGEST_WINDOW_BYTES, Math.ceil(bytes));
  }

  /** The sender has more, and must wait. */
  holdBack(): void {
    this.heldBack = true;
  }

  grant(bytes: number, answers: number, ranDry: boolean, now: number): void {
    this.outstandingBytes -= bytes;
    this.unanswered -= answers;
    this.grantedInPeriod += bytes;
    const elapsedMs = now - this.periodStart;
    if (ranDry) {
      const isBrisk = now > this.ranDryAt && now - this.ranDryAt < BRISK_MS && this.bytes < BRISK_WINDOW_BYTES;
      if (this.heldBack || isBrisk) this.resize(this.bytes * GROWTH);
      this.ranDryAt = now;
      this.heldBack = false;
    } else if (elapsedMs >= QUEUE_MS) {
      this.resize(Math.min(this.bytes, (this.grantedInPeriod * QUEUE_MS) / elapsedMs));
    } else if (!Number.isNaN(elapsedMs)) {
      return;
    }
    // After running dry, the time until more arrives says nothing of the receiver's speed.
    this.periodStart = ranDry ? Number.NaN : now;
    this.grantedInPeriod = 0;
  }

  private resize(bytes: number): void {
    this.bytes = Math.max(SMALLEST_WINDOW_BYTES, Math.min(this.mostBytes, Math.ceil(bytes)));
  }
}
