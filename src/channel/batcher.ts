import { nextTick } from 'node:process';
import { systemClock } from '../base/clock.js';
import { ROWS_AT } from '../codec/batch-layout.js';
import { BatchWriter } from '../codec/batch-writer.js';
import type { Gate } from './code.js';

export interface Batching {
  /** How large a frame grows. */
  readonly frameBytes: number;
  /** How much is gathered, in frames, before it is transmitted. */
  readonly batchBytes: number;
  readonly flushIntervalMs: number;
}

export interface BatchTarget {
  /** Throws if nothing may be offered any more. */
  hasRoom(): boolean;
  send(byteLength: number, batch: BatchWriter): void;
  transmit(): void;
}

/** Reading the clock costs as much as several tuples, so a fast writer does it only this often. */
const MOST_BYTES_BETWEEN_LOOKS = 4096;

/** Decides when offered tuples leave: with a full batch, after the flush interval, or when the caller's code returns. */
export class Batcher implements Gate {
  readonly writer = new BatchWriter();
  limit = 0;
  /** In frames that have been sent but not transmitted. */
  private gatheredBytes = 0;
  /** When the first tuple that is not transmitted was offered, or 0. */
  private oldestAtMs = 0;
  private isFlushQueued = false;

  constructor(
    private readonly target: BatchTarget,
    private readonly batching: Batching,
  ) {}

  tryBegin(): boolean {
    if (!this.target.hasRoom()) return false;
    this.limit = ROWS_AT;
    if (!this.isFlushQueued) nextTick(this.flushQueued);
    this.isFlushQueued = true;
    return true;
  }

  reached(): void {
    const { frameBytes, batchBytes, flushIntervalMs } = this.batching;
    const size = this.writer.weight;
    const nowMs = systemClock.now();
    this.oldestAtMs ||= nowMs;
    const waitedMs = nowMs - this.oldestAtMs;
    const heldBytes = this.gatheredBytes + size - ROWS_AT;
    if (waitedMs >= flushIntervalMs || this.gatheredBytes + size >= batchBytes) this.flush();
    else if (size >= frameBytes) this.sendFrame();
    else {
      // At the rate so far, the next look comes halfway to the deadline.
      const stepBytes = heldBytes * Math.min(1, (flushIntervalMs - waitedMs) / waitedMs / 2);
      this.limit = Math.min(size + Math.min(stepBytes, MOST_BYTES_BETWEEN_LOOKS), frameBytes) | 0;
    }
  }

  flush(): void {
    this.sendFrame();
    this.gatheredBytes = this.oldestAtMs = 0;
    this.target.transmit();
  }

  private readonly flushQueued = (): void => {
    this.isFlushQueued = false;
    this.flush();
  };

  private sendFrame(): void {
    const { writer } = this;
    this.limit = 0;
    if (writer.isEmpty) return;
    const byteLength = writer.seal();
    this.target.send(byteLength, writer);
    this.gatheredBytes += byteLength;
    writer.reset();
  }
}
