// A frame that fits a ring is one record with the frame's tag. A longer one is a record tagged HEAD, which holds
// the frame's tag and length as two 32-bit integers, and then its bytes in records tagged PIECE.
// What comes from a socket has been checked against this by native/transport/incoming_lane.cc.

import { Queue } from '../base/queue.js';
import { type Memory, memoryOf } from '../codec/batch-layout.js';
import { copyInto } from '../codec/copy-bytes.js';
import { returnScratch, takeScratch } from '../codec/scratch.js';
import { RECORD_LENGTH_BEFORE, RECORD_TAG_BEFORE, type RingReader, type RingWriter } from './addon-types.js';
import type { FrameBody, FrameHandler, FrameReceiver, FrameSender } from './link.js';

const HEAD = -1;
const PIECE = -2;
const HEAD_BYTES = 8;
/** A long frame's memory is at most this many times what has arrived, since its head may be a stranger's. */
const GROWTH = 16;

interface Waiting {
  readonly tag: number;
  /** Or only the length, of a record that is left blank. */
  readonly bytes: Buffer | number;
  readonly endsFrame: boolean;
}

export class RingSender implements FrameSender {
  protected readonly waiting = new Queue<Waiting>();
  private readonly maxRecordBytes: number;

  constructor(
    private readonly writer: RingWriter,
    private readonly memory: Memory,
  ) {
    this.maxRecordBytes = writer.maxRecordBytes;
  }

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  send(tag: number, byteLength: number, body: FrameBody): void {
    const fits = byteLength <= this.maxRecordBytes;
    const offset = fits && this.isEmpty ? this.writer.tryClaim(byteLength, tag) : -1;
    if (offset >= 0) {
      body.copyTo(this.memory, offset);
      this.writer.publish();
      return;
    }
    const bytes = takeScratch(byteLength);
    body.copyTo(memoryOf(bytes), 0);
    if (fits) this.waiting.push({ tag, bytes, endsFrame: true });
    else this.cut(tag, bytes);
    this.flush();
  }

  /** A record that only takes up room: that much, or as much as lets several of them fit the ring. */
  sendBlank(tag: number, byteLength: number): void {
    this.waiting.push({ tag, bytes: Math.min(byteLength, this.maxRecordBytes >> 1), endsFrame: false });
    this.flush();
  }

  flush(): boolean {
    const before = this.waiting.length;
    while (!this.isEmpty) {
      const { tag, bytes, endsFrame } = this.waiting.peek();
      const isBlank = typeof bytes === 'number';
      const offset = this.writer.tryClaim(isBlank ? bytes : bytes.length, tag);
      if (offset < 0) break;
      if (!isBlank) copyInto(this.memory.bytes, offset, bytes, 0, bytes.length);
      this.writer.publish();
      this.waiting.shift();
      if (endsFrame && !isBlank) returnScratch(bytes);
    }
    return this.waiting.length < before;
  }

  private cut(tag: number, bytes: Buffer): void {
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    head.writeInt32LE(tag, 0);
    head.writeUInt32LE(bytes.length, 4);
    this.waiting.push({ tag: HEAD, bytes: head, endsFrame: false });
    // Several pieces fit the ring at once, so the reader copies one out while the next is copied in.
    const pieceBytes = this.maxRecordBytes >> 2;
    for (let at = 0; at < bytes.length; at += pieceBytes) {
      const end = at + pieceBytes;
      this.waiting.push({ tag: PIECE, bytes: bytes.subarray(at, end), endsFrame: end >= bytes.length });
    }
  }
}

export class RingReceiver implements FrameReceiver {
  private whole: { tag: number; byteLength: number; bytes: Buffer; filled: number } | null = null;
  private holdsRecords = false;

  constructor(
    private readonly reader: RingReader,
    readonly lent: Memory,
  ) {}

  poll(handler: FrameHandler, mostRecords = Infinity): boolean {
    const { view } = this.lent;
    let arrived = false;
    // This ends, since the writer runs out of room before `release`.
    for (let offset = this.reader.tryNext(); offset >= 0; offset = this.reader.tryNext()) {
      arrived = this.holdsRecords = true;
      const tag = view.getInt32(offset - RECORD_TAG_BEFORE, true);
      const byteLength = view.getInt32(offset - RECORD_LENGTH_BEFORE, true);
      if (tag >= 0) handler(tag, this.lent, offset, byteLength);
      else this.assemble(offset, byteLength, handler);
      if (--mostRecords === 0) break;
    }
    return arrived;
  }

  release(): void {
    if (!this.holdsRecords) return;
    this.holdsRecords = false;
    this.reader.release();
  }

  private assemble(offset: number, byteLength: number, handler: FrameHandler): void {
    const { whole, lent } = this;
    if (whole === null) {
      const tag = lent.view.getInt32(offset, true);
      this.whole = { tag, byteLength: lent.view.getUint32(offset + 4, true), bytes: Buffer.alloc(0), filled: 0 };
      return;
    }
    if (whole.filled + byteLength > whole.bytes.length) {
      const larger = takeScratch(Math.min(whole.byteLength, (whole.filled + byteLength) * GROWTH));
      whole.bytes.copy(larger, 0, 0, whole.filled);
      returnScratch(whole.bytes);
      whole.bytes = larger;
    }
    copyInto(whole.bytes, whole.filled, lent.bytes, offset, byteLength);
    whole.filled += byteLength;
    if (whole.filled < whole.byteLength) return;
    this.whole = null;
    handler(whole.tag, memoryOf(whole.bytes), 0, whole.filled);
  }
}
