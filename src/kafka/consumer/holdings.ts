import { Queue } from '../../base/queue.js';
import { Bell } from '../client/bell.js';
import type { RecordCursor } from '../records/record-cursor.js';
import { Partition } from './partition.js';

/** Fetching stops here, so what waits is at most this and one fetch from each broker. */
const BUFFER_BYTES = 8 * 2 ** 20;

export interface Committed {
  readonly topic: string;
  readonly index: number;
  readonly offset: number;
}

/** The partitions that a task owns, and their records that wait to be emitted. */
export class Holdings {
  readonly arrival = new Bell();
  readonly room = new Bell();
  private owned = new Map<string, Partition>();
  /** Those with records, which take turns. */
  private readonly ready = new Queue<Partition>();
  private bufferedBytes = 0;
  private isPaused = true;

  get partitions(): Partition[] {
    return [...this.owned.values()];
  }

  get hasRoom(): boolean {
    return this.bufferedBytes < BUFFER_BYTES;
  }

  get hasRecords(): boolean {
    return !this.isPaused && this.ready.length > 0;
  }

  find(topic: string, index: number): Partition | undefined {
    return this.owned.get(`${topic} ${index}`);
  }

  /** Nothing is emitted until the next `adopt`. */
  pause(): void {
    this.isPaused = true;
  }

  /** Takes these partitions in place of those it had. One that stays goes on where it was. Returns those it lost. */
  adopt(assigned: readonly Committed[]): Partition[] {
    const before = this.partitions;
    const after = assigned.map(({ topic, index, offset }) => {
      const kept = this.find(topic, index);
      return kept?.agreesWith(offset) ? kept : new Partition(topic, index, offset);
    });
    this.owned = new Map(after.map((partition) => [`${partition.topic} ${partition.index}`, partition]));
    const lost = before.filter((partition) => this.find(partition.topic, partition.index) !== partition);
    for (const partition of lost) {
      partition.isOwned = false;
      while (partition.cursors.length > 0) this.release(partition);
    }
    this.isPaused = false;
    this.arrival.ring();
    return lost;
  }

  receive(partition: Partition, cursor: RecordCursor, nextOffset: number): void {
    if (partition.cursors.length === 0) this.ready.push(partition);
    partition.cursors.push(cursor);
    partition.fetchNextFrom(nextOffset);
    this.bufferedBytes += cursor.batches.length;
    this.arrival.ring();
  }

  /** Gives the next partition a turn. `emitSome` returns false if it has emptied the cursor. False if none waits. */
  takeTurn(emitSome: (partition: Partition, cursor: RecordCursor) => boolean): boolean {
    if (!this.hasRecords) return false;
    const partition = this.ready.shift();
    if (!partition.isOwned) return true;
    if (!emitSome(partition, partition.cursors.peek())) this.release(partition);
    if (partition.cursors.length > 0) this.ready.push(partition);
    else partition.offsets.skipTo(partition.fetchFrom);
    return true;
  }

  private release(partition: Partition): void {
    this.bufferedBytes -= partition.cursors.shift().batches.length;
    if (this.hasRoom) this.room.ring();
  }
}
