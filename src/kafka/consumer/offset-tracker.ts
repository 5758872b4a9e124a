export const NO_OFFSET = -1;

/** A record that has been sent. Until it is acked, it is linked to the unacked ones on either side. */
export interface Sent {
  readonly offset: number;
  older: Sent | null;
  newer: Sent | null;
}

/** How far one partition may be committed. Offsets rise, with gaps, and are acked in any order. */
export class OffsetTracker {
  private oldest: Sent | null = null;
  private newest: Sent | null = null;

  /** Every record below `position` has been sent. */
  constructor(private position: number) {}

  /** No record below it is unacked. */
  get committable(): number {
    return this.oldest?.offset ?? this.position;
  }

  get hasPending(): boolean {
    return this.oldest !== null;
  }

  sent(record: Sent): void {
    const { newest } = this;
    record.older = newest;
    if (newest === null) this.oldest = record;
    else newest.newer = record;
    this.newest = record;
    this.position = record.offset + 1;
  }

  ack(record: Sent): void {
    const { older, newer } = record;
    if (older === null) this.oldest = newer;
    else older.newer = newer;
    if (newer === null) this.newest = older;
    else newer.older = older;
    // Garbage in the old generation would otherwise keep its young neighbours alive.
    record.older = record.newer = null;
  }

  /** There is no record between the last one sent and this offset. */
  skipTo(offset: number): void {
    this.position = offset;
  }
}
