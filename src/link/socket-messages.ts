import { WaterspoutError } from '../base/errors.js';
import type { TransportSettings } from '../base/settings.js';
import { loadAddon } from './addon.js';
import type { Waiter } from './addon-types.js';
import { bodyOf, type FrameHandler } from './link.js';
import { createSocketLink, MAX_FRAME_BYTES, openSocketLink } from './socket-link.js';
import type { Connection, MessageHandlers, Messages, OpenSocketLink } from './socket-types.js';

const RING_BYTES = 128 * 1024;

/** Whole messages over a connection, on this thread's event loop. */
export function openMessages(
  connection: Connection,
  transport: TransportSettings,
  handlers: MessageHandlers,
): Messages {
  return new MessageLink(connection, transport, handlers);
}

class MessageLink implements Messages {
  private readonly waiter: Waiter;
  private readonly link: OpenSocketLink;
  private readonly closed = Promise.withResolvers<void>();
  private isClosed = false;

  constructor(
    connection: Connection,
    transport: TransportSettings,
    private readonly handlers: MessageHandlers,
  ) {
    const ownThread = { ...transport, sendThreads: 0, receiveThreads: 0 };
    const socket = createSocketLink(ownThread, RING_BYTES, (reason) => this.end(reason), {
      onEnd: () => this.end(null),
    });
    try {
      socket.attach(connection);
    } catch (error) {
      socket.close();
      throw error;
    }
    this.waiter = new (loadAddon().Waiter)(this.turn);
    this.link = openSocketLink(socket.end, this.waiter);
    this.park();
  }

  send(bytes: Uint8Array): void {
    if (bytes.length > MAX_FRAME_BYTES) {
      throw new WaterspoutError('TOO_LARGE', `A message has ${bytes.length} bytes, and the limit is 1 GiB.`);
    }
    this.link.data.sender.send(0, bytes.length, bodyOf(bytes));
    this.link.transmit();
  }

  close(): Promise<void> {
    this.link.finish();
    return this.closed.promise;
  }

  private readonly turn = (): void => {
    if (this.isClosed) return;
    try {
      this.link.data.sender.flush();
      this.receive();
    } finally {
      this.park();
    }
  };

  private park(): void {
    if (!this.waiter.tryPark()) setImmediate(this.turn);
  }

  private receive(): void {
    for (const { receiver } of [this.link.control, this.link.data]) {
      receiver.poll(this.deliver);
      receiver.release();
    }
  }

  private readonly deliver: FrameHandler = (_tag, { bytes }, offset, byteLength) => {
    const message = bytes.subarray(offset, offset + byteLength);
    this.handlers.onMessage(bytes.buffer instanceof SharedArrayBuffer ? Buffer.from(message) : message);
  };

  private end(reason: string | null): void {
    this.isClosed = true;
    this.link.close();
    this.waiter.close();
    try {
      this.receive();
    } finally {
      this.closed.resolve();
      this.handlers.onClose(reason);
    }
  }
}
