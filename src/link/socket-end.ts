import type { Memory } from '../codec/batch-layout.js';
import { loadAddon } from './addon.js';
import { type Driver, RECORD_LENGTH_BEFORE, type RingWriter, type Waiter } from './addon-types.js';
import type { FrameBody, FrameReceiver } from './link.js';
import { FRAME_BATCH_BYTES, OpenRings } from './open-rings.js';
import { RingSender } from './ring-frames.js';
import type { LinkEnd } from './ring-link.js';
import type { OpenSocketLink } from './socket-types.js';

/** What the thread that opens a socket link needs to know, beside the rings. */
export interface SocketEnd {
  readonly pump: number;
  readonly batchBytes: number;
  /** The directions that no I/O thread drives. */
  readonly reads: boolean;
  readonly writes: boolean;
}

/** `openLink` for an end that is known to be a socket's. */
export function openSocketLink(end: LinkEnd, waiter: Waiter | null): OpenSocketLink {
  if (!end.socket) throw new TypeError('This is the end of a ring link: open it with openLink.');
  return new OpenSocket(end, end.socket, waiter);
}

interface Lane {
  readonly rings: OpenRings;
  readonly sender: SocketSender;
  readonly receiver: FrameReceiver;
}

class OpenSocket implements OpenSocketLink {
  readonly data: Lane;
  readonly control: Lane;
  readonly batchBytes: number;
  /** While 'draining', `finish` has been called but some frames do not fit the rings yet. */
  state: 'open' | 'draining' | 'over' = 'open';
  private gatheredBytes = 0;
  private readonly driver: Driver;

  constructor(
    end: LinkEnd,
    private readonly socket: SocketEnd,
    waiter: Waiter | null,
  ) {
    this.data = this.openLane(new OpenRings(end.data, waiter));
    this.control = this.openLane(new OpenRings(end.control, waiter));
    this.batchBytes = Math.min(socket.batchBytes, FRAME_BATCH_BYTES);
    this.driver = new (loadAddon().Driver)(() => this.stopSending(), socket.pump, socket.reads, socket.writes, waiter);
  }

  transmit(): void {
    if (this.gatheredBytes > 0) this.write();
  }

  fetch(): void {
    this.driver.fetch();
  }

  finish(): void {
    if (this.state !== 'open') return;
    this.state = 'draining';
    this.drain();
  }

  close(): void {
    this.transmit();
    this.stopSending();
    this.data.rings.unwatch();
    this.control.rings.unwatch();
  }

  /** Moves `finish` on. */
  drain(): void {
    const isDrained = this.data.sender.isEmpty && this.control.sender.isEmpty;
    if (isDrained) this.state = 'over';
    this.driver.finish(isDrained);
    this.write();
  }

  private openLane(rings: OpenRings): Lane {
    const sender = new SocketSender(this.gathering(rings.writer), rings.outgoing, this);
    return { rings, sender, receiver: rings.receiver };
  }

  /** Writes to the socket when a batch has gathered, and when the ring is full. */
  private gathering(writer: RingWriter): RingWriter {
    return {
      maxRecordBytes: writer.maxRecordBytes,
      tryClaim: (byteLength, tag) => {
        let offset = writer.tryClaim(byteLength, tag);
        if (offset < 0 && this.write()) offset = writer.tryClaim(byteLength, tag);
        if (offset >= 0) this.gatheredBytes += RECORD_LENGTH_BEFORE + byteLength;
        return offset;
      },
      publish: () => {
        writer.publish();
        if (this.gatheredBytes >= this.socket.batchBytes) this.write();
      },
    };
  }

  /** False if the link has ended. */
  private write(): boolean {
    this.gatheredBytes = 0;
    const isAlive = this.driver.transmit();
    if (!isAlive) this.state = 'over';
    return isAlive;
  }

  private stopSending(): void {
    this.state = 'over';
    this.driver.close();
    for (const { sender, rings } of [this.data, this.control]) {
      sender.discard();
      // It could be ready for ever, with nothing left to claim its room.
      rings.unwatchWriter();
    }
  }
}

class SocketSender extends RingSender {
  constructor(
    writer: RingWriter,
    memory: Memory,
    private readonly link: OpenSocket,
  ) {
    super(writer, memory);
  }

  override send(tag: number, byteLength: number, body: FrameBody): void {
    if (this.link.state === 'open') super.send(tag, byteLength, body);
  }

  override flush(): boolean {
    if (this.isEmpty) return false;
    const moved = super.flush();
    if (this.link.state === 'over') this.discard();
    else if (moved && this.link.state === 'draining') this.link.drain();
    // What had to wait may have been transmitted already, as far as its sender knows.
    else if (moved) this.link.transmit();
    return moved;
  }

  discard(): void {
    this.waiting.clear();
  }
}
