import { inspect } from 'node:util';
import { Queue } from '../../base/queue.js';
import type { RecordCursor } from '../records/record-cursor.js';
import { NO_OFFSET, OffsetTracker, type Sent } from './offset-tracker.js';

/** One spell of owning a partition. If it is lost and comes back, late acks go to this object, and not to the next. */
export class Partition {
  readonly offsets: OffsetTracker;
  /** Fetched, and not yet emitted. */
  readonly cursors = new Queue<RecordCursor>();
  /** `NO_OFFSET` until its leader has said where to start. */
  fetchFrom: number;
  /** The end of its log, when last heard. */
  end = NO_OFFSET;
  /** When a fetch last brought some of it, or found no more. */
  servedAt = 0;
  isOwned = true;

  /** `committed` is the group's offset, or `NO_OFFSET`. */
  constructor(
    readonly topic: string,
    readonly index: number,
    public committed: number,
  ) {
    this.offsets = new OffsetTracker(committed);
    this.fetchFrom = committed;
  }

  get lag(): number {
    const { committable } = this.offsets;
    return this.isOwned && committable !== NO_OFFSET ? Math.max(0, this.end - committable) : 0;
  }

  /** False if another member has moved the group's offset, so that what we remember of it no longer holds. */
  agreesWith(committed: number): boolean {
    return committed >= this.committed && committed <= this.offsets.committable;
  }

  fetchNextFrom(offset: number): void {
    this.fetchFrom = offset;
    if (this.cursors.length === 0) this.offsets.skipTo(offset);
  }
}

/** A tuple's message id. */
export class RecordId implements Sent {
  older: Sent | null = null;
  newer: Sent | null = null;

  constructor(
    readonly partition: Partition,
    readonly offset: number,
  ) {}

  /** As Kafka's own tools write it. */
  [inspect.custom](): string {
    return `${this.partition.topic}-${this.partition.index}@${this.offset}`;
  }
}
