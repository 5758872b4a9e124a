import { AckedPrefix } from '../../base/acked-prefix.js';

export const NO_OFFSET = -1;

/** How far one partition may be committed. Offsets rise, with gaps, and are acked in any order. */
export class OffsetTracker {
  pending = 0;
  private readonly prefix = new AckedPrefix();

  /** Every record below `position` has been sent. */
  constructor(private position: number) {}

  /** No record below it is unacked. */
  get committable(): number {
    return this.pending > 0 ? this.prefix.end : this.position;
  }

  sent(offset: number): void {
    this.prefix.add(offset);
    this.pending++;
    this.position = offset + 1;
  }

  ack(offset: number): void {
    this.prefix.ack(offset);
    this.pending--;
  }

  /** There is no record between the last one sent and this offset. */
  skipTo(offset: number): void {
    this.position = offset;
  }
}
