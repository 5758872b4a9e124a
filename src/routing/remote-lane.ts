import type { EdgeIds } from '../ack/edge-ids.js';
import type { Share } from '../ack/share.js';
import { Queue } from '../base/queue.js';
import { memoryOf, ROWS_AT } from '../codec/batch-layout.js';
import { BatchWriter } from '../codec/batch-writer.js';
import { returnScratch, takeScratch } from '../codec/scratch.js';
import { CreditWindow, TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { bodyOf, type FrameBody } from '../link/link.js';
import type { Origin } from '../task/route.js';
import type { Task } from '../task/task.js';
import {
  frameTag,
  RUN_BYTES,
  RUN_CALL,
  RUN_ORIGIN_SHIFT,
  RUN_REPLAY,
  RUN_TRACKED,
  TRACKED_RUN_BYTES,
} from './frame-layout.js';
import type { Peer } from './peer.js';
import type { Pressure } from './pressure.js';

/** Between threads, a longer queue of tracked tuples adds to their latency and to cache misses, and nothing to their rate. */
const MOST_TRACKED_TUPLES = 4096;

interface Sealed {
  readonly body: FrameBody;
  readonly byteLength: number;
  readonly tuples: number;
  /** For the blocks behind its handles. */
  readonly chargedBytes: number;
  /** Its last tuple belongs to a tree. */
  readonly isTracked: boolean;
}

/** What a lane needs of its executor's other traffic. */
export interface LaneHost {
  /** The lane has tuples that the next flush should send. */
  stage(lane: RemoteLane): void;
  catchUp(): void;
}

/** All that one executor sends to one task on another: gathers it into frames, and sends those as credit allows. */
export class RemoteLane {
  readonly writer = new BatchWriter();
  /** Of the run being written: its origin's id, or -1 for none, and its tree. Generated code starts another when any differs. */
  origin = -1;
  owner = 0;
  generation = 0;
  /** It is on its host's list for the next flush. */
  isStaged = false;
  /** Every frame asks for a grant. */
  isWatched = false;
  private tuples = 0;
  private tuplesBeforeRun = 0;
  private runAt = 0;
  /** `added` takes the slow path from here: a full batch, or 0 while the lane is backed up. */
  private limit = 0;
  private window = new CreditWindow();
  private readonly waiting = new Queue<Sealed & { readonly bytes: Buffer }>();
  private waitingBytes = 0;
  /** Sealed, and not yet reported consumed. */
  private tuplesAway = 0;

  constructor(
    private readonly lane: number,
    private peer: Peer,
    private readonly host: LaneHost,
    private readonly pressure: Pressure,
    private readonly edgeIds: EdgeIds,
  ) {
    this.lendOver(peer);
  }

  get backlog(): number {
    return this.tuples + this.tuplesAway;
  }

  get isEmpty(): boolean {
    return this.writer.isEmpty && this.waiting.length === 0;
  }

  beginRun(share: Share, origin: Origin): void {
    const { writer } = this;
    if (this.origin < 0) this.beginFrame();
    else this.endRun();
    this.origin = origin.id;
    this.owner = share.owner;
    this.generation = share.generation;
    this.tuplesBeforeRun = this.tuples;
    const isTracked = share.owner !== 0;
    const at = writer.reserve(isTracked ? TRACKED_RUN_BYTES : RUN_BYTES);
    const { view } = writer;
    this.runAt = at;
    const bits =
      (share.call === null ? 0 : RUN_CALL) | (share.isReplay ? RUN_REPLAY : 0) | (isTracked ? RUN_TRACKED : 0);
    view.setInt32(at, (origin.id << RUN_ORIGIN_SHIFT) | bits, true);
    if (!isTracked) return;
    const low = this.edgeIds.next();
    const high = this.edgeIds.next();
    share.low ^= low;
    share.high ^= high;
    view.setInt32(at + 8, share.owner, true);
    view.setInt32(at + 12, share.slot, true);
    view.setInt32(at + 16, share.generation, true);
    view.setInt32(at + 20, low, true);
    view.setInt32(at + 24, high, true);
    if (share.call === null) return;
    writer.int32(share.call.serial);
    writer.int32(share.call.rpc);
    writer.number(share.call.deadlineMs);
  }

  /** `sender` has written one more tuple. */
  added(sender: Task): void {
    this.tuples++;
    if (this.stagedBytes >= this.limit) this.filled(sender);
  }

  /** Sends all that its credit covers. */
  flush(): void {
    this.sendFrom(0);
  }

  grant(bytes: number, tuples: number, ranDry: boolean, now: number): void {
    this.window.grant(bytes, 1, ranDry, now);
    this.tuplesAway -= tuples;
    this.sendFrom(this.batchBytes);
  }

  /** The executor at the other end has died. What was meant for it is dropped, and its trees fail as lost. */
  restart(peer: Peer): void {
    this.peer = peer;
    this.window = new CreditWindow();
    this.waiting.clear();
    this.waitingBytes = this.tuplesAway = 0;
    this.clear();
    this.lendOver(peer);
    this.flush();
  }

  private lendOver({ link }: Peer): void {
    this.writer.loans.escrows = link.sharedMemory ? [link.sharedMemory.outgoing] : [];
  }

  private get stagedBytes(): number {
    return this.writer.weight + this.tuples * TUPLE_OVERHEAD_BYTES;
  }

  /** Several frames fit the window, so the receiver has one while the next is written. */
  private get batchBytes(): number {
    return Math.min(this.peer.link.batchBytes, this.window.bytes >> 2);
  }

  private beginFrame(): void {
    this.writer.int32(0);
    if (!this.isStaged) this.host.stage(this);
  }

  private endRun(): void {
    this.writer.view.setInt32(this.runAt + 4, this.tuples - this.tuplesBeforeRun, true);
  }

  private filled(sender: Task): void {
    // One long call may emit far more than the window, and credit must reach it all the same.
    if (!this.window.isOpen) this.host.catchUp();
    if (this.sendFrom(this.batchBytes)) return;
    if (this.stagedBytes >= this.peer.link.batchBytes) this.setAside();
    this.limit = 0;
    this.pressure.apply(sender, this.waitingBytes);
  }

  /** Sends what waits, and then what is staged if that is at least `fewestBytes`. False if the lane is backed up. */
  private sendFrom(fewestBytes: number): boolean {
    const { waiting, window } = this;
    while (waiting.length > 0 && window.isOpen) {
      const frame = waiting.shift();
      this.waitingBytes -= frame.byteLength + frame.chargedBytes;
      this.send(frame);
      returnScratch(frame.bytes);
    }
    if (waiting.length === 0 && !this.writer.isEmpty && this.stagedBytes >= fewestBytes && window.isOpen) {
      this.send(this.seal());
      this.clear();
    }
    if (waiting.length > 0 || this.stagedBytes >= this.batchBytes) {
      window.holdBack();
      return false;
    }
    this.limit = this.batchBytes;
    if (this.pressure.isOn) this.pressure.release();
    return true;
  }

  private seal(): Sealed {
    const { writer, tuples } = this;
    this.endRun();
    writer.view.setInt32(ROWS_AT, tuples, true);
    this.tuplesAway += tuples;
    const { chargedBytes } = writer.loans;
    return { body: writer, byteLength: writer.seal(), tuples, chargedBytes, isTracked: this.owner !== 0 };
  }

  private setAside(): void {
    const sealed = this.seal();
    const bytes = takeScratch(sealed.byteLength);
    this.writer.copyTo(memoryOf(bytes), 0);
    this.waiting.push({ ...sealed, body: bodyOf(bytes), bytes });
    this.waitingBytes += sealed.byteLength + sealed.chargedBytes;
    this.clear();
  }

  private send({ body, byteLength, tuples, chargedBytes, isTracked }: Sealed): void {
    const bytes = byteLength + chargedBytes + tuples * TUPLE_OVERHEAD_BYTES;
    const isCapped = isTracked && this.peer.link.sharedMemory !== undefined;
    this.window.cap(isCapped ? (bytes / tuples) * MOST_TRACKED_TUPLES : Infinity);
    const asks = this.window.spend(bytes, this.isWatched);
    this.peer.sendData(frameTag(this.lane, asks), byteLength, body);
  }

  private clear(): void {
    this.writer.reset();
    this.origin = -1;
    this.tuples = 0;
  }
}
