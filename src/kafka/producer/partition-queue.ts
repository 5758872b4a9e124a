import { BatchWriter, NO_STAMP, type OutgoingRecord, type Stamp } from '../records/batch-writer.js';
import { type Compression, UNCOMPRESSED } from '../records/compression.js';
import { RecordCursor } from '../records/record-cursor.js';

/** Just under a broker's default `message.max.bytes`. */
const BATCH_BYTES = 1_000_000;
/** About what is kept for a held tuple, beside its data. */
const INPUT_BYTES = 200;
const SEQUENCES = 2 ** 31;

export type Identity = Omit<Stamp, 'sequence'>;

/** A held tuple. */
export interface Input {
  ack(): void;
  fail(reason: unknown): void;
}

export interface Batch {
  readonly writer: BatchWriter;
  /** One for each record. */
  readonly inputs: Input[];
  readonly createdAt: number;
  /** From its first attempt on, it takes no more records. */
  attempts: number;
}

const weightOf = ({ size, count }: BatchWriter) => size + count * INPUT_BYTES;

/** One partition's batches, in order. Only the first is ever sent, so none can overtake another. */
export class PartitionQueue {
  readonly batches: Batch[] = [];
  /** The memory that its batches and their tuples take. */
  weight = 0;
  /** Its first batch is on its way, or waits for another attempt. */
  isBusy = false;
  /** Null until it has sent, and after `restart`. */
  identity: Identity | null = null;
  private sequence = 0;
  private maxBytes = BATCH_BYTES;
  private lastBytes = 0;

  constructor(
    readonly topic: string,
    readonly index: number,
    private readonly maxRecords: number,
  ) {}

  append(record: OutgoingRecord, input: Input, now: number): void {
    const last = this.batches.at(-1);
    const isOpen = last !== undefined && last.attempts === 0 && last.inputs.length < this.maxRecords;
    const sizeBefore = last?.writer.size ?? 0;
    if (isOpen && last.writer.tryAppend(record, this.maxBytes)) {
      last.inputs.push(input);
      this.weight += last.writer.size - sizeBefore + INPUT_BYTES;
      return;
    }
    const writer = new BatchWriter(this.lastBytes);
    writer.tryAppend(record, this.maxBytes);
    this.batches.push({ writer, inputs: [input], createdAt: now, attempts: 0 });
    this.weight += weightOf(writer);
  }

  /** The first batch's bytes. They are the same for each attempt, unless the queue restarts in between. */
  attempt(compression: Compression, fresh: Identity | null): Buffer {
    const [batch] = this.batches;
    batch.attempts++;
    this.identity ??= fresh;
    return batch.writer.finish(compression, this.identity ? { ...this.identity, sequence: this.sequence } : NO_STAMP);
  }

  shift(): Batch {
    const batch = this.batches.shift() as Batch;
    this.weight -= weightOf(batch.writer);
    return batch;
  }

  /** Removes the first batch, which the broker has. */
  written(): Batch {
    const batch = this.shift();
    this.sequence = (this.sequence + batch.inputs.length) % SEQUENCES;
    this.lastBytes = Math.min(batch.writer.size, this.maxBytes);
    return batch;
  }

  /** Goes on under a new identity, from sequence 0. */
  restart(): void {
    this.identity = null;
    this.sequence = 0;
  }

  /** The broker found the first batch too large, so later ones stay smaller. */
  shrink(): void {
    this.maxBytes = Math.min(this.maxBytes, this.batches[0].writer.size >> 1);
  }

  /** Cuts the first batch in two, so that a record that the broker refuses ends up alone. */
  split(): void {
    const { writer, inputs, createdAt } = this.shift();
    const cursor = new RecordCursor(writer.finish(UNCOMPRESSED, NO_STAMP), 0, []);
    const middle = inputs.length >> 1;
    const halves = [inputs.slice(0, middle), inputs.slice(middle)].map((own) => {
      const half = new BatchWriter(writer.size >> 1);
      while (half.count < own.length && cursor.next()) half.tryAppend(cursor, Infinity);
      this.weight += weightOf(half);
      return { writer: half, inputs: own, createdAt, attempts: 0 };
    });
    this.batches.unshift(...halves);
  }
}
