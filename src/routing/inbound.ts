import { Call } from '../ack/call.js';
import { Notice } from '../ack/notice.js';
import { newShare, UNTRACKED } from '../ack/share.js';
import { Queue } from '../base/queue.js';
import { type Memory, memoryOf, ROWS_AT } from '../codec/batch-layout.js';
import { BatchReader } from '../codec/batch-reader.js';
import { copyInto } from '../codec/copy-bytes.js';
import { returnScratch, takeScratch } from '../codec/scratch.js';
import { TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { TaskCell } from '../metrics/board.js';
import type { BoltTask } from '../task/bolt-task.js';
import { Gate, stopBits } from '../task/gate.js';
import type { Inlet } from '../task/intake.js';
import type { Origin } from '../task/route.js';
import {
  isCycleLane,
  RUN_BYTES,
  RUN_CALL,
  RUN_ORIGIN_SHIFT,
  RUN_REPLAY,
  RUN_TRACKED,
  TRACKED_RUN_BYTES,
} from './frame-layout.js';
import type { Peer } from './peer.js';

export interface Frame {
  readonly inbound: Inbound;
  /** By whose link it came. */
  readonly peer: Peer;
  /** Null once it has been consumed. */
  memory: Memory | null;
  offset: number;
  readonly byteLength: number;
  readonly tuples: number;
  readonly asksForGrant: boolean;
}

/** Generated for each bolt: decodes tuples and gives them to the task. */
export type FeedFrames = (task: BoltTask, inbound: Inbound, limit: number) => number;

/**
 * The receiving end of a `RemoteLane`: frames that wait for their task, and the place reached in the first.
 * It outlives a link, so that what comes by the next one cannot overtake them.
 */
export class Inbound implements Inlet {
  readonly stopBits: number;
  readonly reader = new BatchReader();
  /** Of the run being read. */
  share = UNTRACKED;
  origin!: Origin;
  left = 0;
  private readonly frames = new Queue<Frame>();
  /** Of the first frame. What has been consumed is owed to it. */
  private peer: Peer | null = null;
  private consumedBytes = 0;
  private consumedTuples = 0;
  /** Its part of the task's count. */
  private queued = 0;

  constructor(
    private readonly task: BoltTask,
    private readonly lane: number,
    private readonly origins: readonly Origin[],
    private readonly feedFrames: FeedFrames,
  ) {
    this.stopBits = stopBits(isCycleLane(lane));
  }

  get isEmpty(): boolean {
    return this.frames.length === 0;
  }

  push(peer: Peer, memory: Memory, offset: number, byteLength: number, asksForGrant: boolean): Frame {
    const { task } = this;
    const tuples = memory.view.getInt32(offset + ROWS_AT, true);
    const frame = { inbound: this, peer, memory, offset, byteLength, tuples, asksForGrant };
    this.count(frame);
    this.frames.push(frame);
    if (this.frames.length === 1) {
      task.activate(this);
      try {
        this.openFrame();
        this.nextRun();
      } catch (error) {
        this.discard(peer, error);
      }
    }
    return frame;
  }

  feed(limit: number): number {
    const { task } = this;
    try {
      const done = this.feedFrames(task, this, limit);
      task.cells[task.at + TaskCell.queued] -= done;
      this.queued -= done;
      return done;
    } catch (error) {
      // It came from the middle of a call, which has left the task unfit to go on.
      if ((task.gate & Gate.running) !== 0) throw error;
      this.discard(this.peer as Peer, error);
      return 0;
    }
  }

  /** Moves on from a run that is used up. A run can be empty, if its one tuple could not be encoded. */
  endRun(): void {
    this.task.runtime.tracker.release(this.share);
    this.nextRun();
  }

  /** Copies a frame out of the link's memory, which is about to be handed back, unless it has been consumed. */
  keep(frame: Frame): void {
    if (frame.memory === null) return;
    const bytes = takeScratch(frame.byteLength);
    copyInto(bytes, 0, frame.memory.bytes, frame.offset, frame.byteLength);
    frame.memory = memoryOf(bytes);
    if (frame === this.frames.peek()) this.reader.moveTo(frame.memory, -frame.offset);
    frame.offset = 0;
  }

  /** Drops the frame that could not be read and all behind it. Their shares are never released, so none is acked. */
  private discard(peer: Peer, error: unknown): void {
    peer.onDamage(error);
    for (const frame of this.frames) frame.memory = null;
    this.frames.clear();
    this.reader.close();
    this.task.cells[this.task.at + TaskCell.queued] -= this.queued;
    this.queued = 0;
  }

  private count({ peer, tuples, byteLength }: Frame): void {
    const { cells, at, runtime } = this.task;
    const { executors } = runtime.plan;
    this.queued += tuples;
    cells[at + TaskCell.queued] += tuples;
    cells[at + TaskCell.frames]++;
    cells[at + TaskCell.frameTuples] += tuples;
    cells[at + TaskCell.frameBytes] += byteLength;
    if (executors[peer.executor].worker !== executors[runtime.executor].worker)
      cells[at + TaskCell.networkBytes] += byteLength;
  }

  private nextRun(): void {
    const { reader } = this;
    if (reader.isDone && !this.nextFrame()) return;
    reader.checkBounds();
    const { view, at } = reader;
    const head = view.getInt32(at, true);
    this.origin = this.origins[head >> RUN_ORIGIN_SHIFT];
    this.left = view.getInt32(at + 4, true);
    if ((head & RUN_TRACKED) === 0) {
      reader.at = at + RUN_BYTES;
      this.share = UNTRACKED;
      UNTRACKED.references++;
      return;
    }
    reader.at = at + TRACKED_RUN_BYTES;
    this.share = newShare(
      view.getInt32(at + 8, true),
      view.getInt32(at + 12, true),
      view.getInt32(at + 16, true),
      view.getInt32(at + 20, true),
      view.getInt32(at + 24, true),
      (head & RUN_REPLAY) !== 0,
      head & RUN_CALL ? new Call(reader.int32(), reader.int32(), reader.number()) : null,
    );
  }

  private openFrame(): void {
    const { peer, memory, offset, byteLength } = this.frames.peek();
    if (peer !== this.peer) {
      this.peer = peer;
      this.reader.escrow = peer.link.sharedMemory?.incoming ?? null;
      this.consumedBytes = this.consumedTuples = 0;
    }
    this.reader.open(memory as Memory, offset);
    this.reader.checkHeader(offset + byteLength);
    this.reader.int32();
  }

  private nextFrame(): boolean {
    const frame = this.frames.shift();
    returnScratch((frame.memory as Memory).bytes);
    frame.memory = null;
    this.consumedBytes += frame.byteLength + this.reader.chargedBytes + frame.tuples * TUPLE_OVERHEAD_BYTES;
    this.consumedTuples += frame.tuples;
    if (frame.asksForGrant) {
      frame.peer.notify(Notice.grant, this.lane, this.consumedBytes, this.consumedTuples, this.isEmpty ? 1 : 0, 0);
      this.consumedBytes = this.consumedTuples = 0;
    }
    if (this.isEmpty) this.reader.close();
    else this.openFrame();
    return !this.isEmpty;
  }
}
