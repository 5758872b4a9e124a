import { Queue } from '../../base/queue.js';

const LEAST_TUPLES = 2;
const MOST_TUPLES = 1024;
const MOST_BYTES = 2 ** 20;
/** The window doubles if a backlog is read faster than the first, and halves if it takes longer than the second. */
const BRISK_MS = 10;
const SLUGGISH_MS = 100;

interface Mark {
  readonly tuples: number;
  readonly bytes: number;
  readonly atMs: number;
}

/**
 * What a bolt's child has been sent and has not got to yet. A full pipe cannot tell us that, since a child that waits
 * for task ids reads ahead without limit. Nor can acks, since it may keep tuples for later. But it answers heartbeats
 * in their turn, so each marks a place in the stream.
 */
export class Backlog {
  private window = LEAST_TUPLES;
  private tuples = 0;
  private bytes = 0;
  private wasFull = false;
  private latest: Mark = { tuples: 0, bytes: 0, atMs: 0 };
  private passed = this.latest;
  private readonly marks = new Queue<Mark>();

  get isFull(): boolean {
    return this.tuples - this.passed.tuples >= this.window || this.bytes - this.passed.bytes >= MOST_BYTES;
  }

  get isEmpty(): boolean {
    return this.tuples === this.passed.tuples;
  }

  get awaitsAnswer(): boolean {
    return this.marks.length > 0;
  }

  /** With a mark at each half of the window, the child has work while we refill the other half. */
  get wantsMark(): boolean {
    const unmarked = this.tuples - this.latest.tuples;
    return unmarked > 0 && (!this.awaitsAnswer || unmarked * 2 >= this.window || this.isFull);
  }

  add(bytes: number): void {
    this.tuples++;
    this.bytes += bytes;
    this.wasFull ||= this.isFull;
  }

  mark(nowMs: number): void {
    this.latest = { tuples: this.tuples, bytes: this.bytes, atMs: nowMs };
    this.marks.push(this.latest);
  }

  /** The oldest heartbeat has been answered. */
  pass(nowMs: number): void {
    if (!this.awaitsAnswer) return;
    this.passed = this.marks.shift();
    const tookMs = nowMs - this.passed.atMs;
    if (tookMs > SLUGGISH_MS) this.window = Math.max(LEAST_TUPLES, this.window / 2);
    else if (tookMs < BRISK_MS && this.wasFull) this.window = Math.min(MOST_TUPLES, this.window * 2);
    this.wasFull = false;
  }
}
