// A channel's writer and reader at the two ends of a TCP connection.

import { usableCores } from '../base/cores.js';
import { WaterspoutError } from '../base/errors.js';
import type { TransportSettings } from '../base/settings.js';
import type { FrameReceiver } from '../link/link.js';
import { createSocketLink, MAX_FRAME_BYTES, openSocketLink } from '../link/socket-link.js';
import type { Connection, OpenSocketLink, SocketLink } from '../link/socket-types.js';
import type { Inlet } from './reader.js';
import { strategyHere, WaitLoop } from './wait-loop.js';
import type { Outlet } from './writer.js';

export interface SocketSettings {
  readonly transport: TransportSettings;
  readonly maxTupleBytes: number;
}

const RING_BYTES = 1024 * 1024;
/** The most that a byte of a tuple's size can take in a batch, as an empty array or a short wide key does. */
const MOST_EXPANSION = 8;

/** What both ends do with their socket. */
class SocketSide {
  readonly loop = new WaitLoop(strategyHere('adaptive', usableCores() >= 2));
  readonly link: OpenSocketLink;
  hasEnded = false;
  /** Null after a clean end. */
  private breakage: string | null = null;
  private readonly socket: SocketLink;

  constructor(connection: Connection, { transport, maxTupleBytes }: SocketSettings) {
    this.socket = createSocketLink(transport, RING_BYTES, (reason) => this.end(reason), {
      maxFrameBytes: Math.min(RING_BYTES + maxTupleBytes * MOST_EXPANSION, MAX_FRAME_BYTES),
      onEnd: () => this.end(null),
    });
    this.link = openSocketLink(this.socket.end, this.loop.waiter);
    try {
      this.socket.attach(connection);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Nobody reads these lanes, so a frame on one would keep the waiter awake for ever. */
  refuseFramesOn(...lanes: readonly { receiver: FrameReceiver }[]): void {
    if (lanes.some(({ receiver }) => receiver.poll(() => {}, 1))) this.end('the other side sent a stray frame');
  }

  check(): void {
    if (this.breakage !== null) throw broken(this.breakage);
  }

  close(): void {
    this.end('it was closed on this side');
  }

  private end(breakage: string | null): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.breakage = breakage;
    this.link.close();
    this.socket.close();
    this.loop.waiter.close();
    this.loop.wake();
  }
}

const broken = (reason: string) => new WaterspoutError('FAILED', `The channel's connection broke: ${reason}`);

export function openSocketOutlet(connection: Connection, settings: SocketSettings): Outlet {
  const side = new SocketSide(connection, settings);
  const { link, loop } = side;
  const { batchBytes, flushIntervalMs } = settings.transport;
  let isFinishing = false;
  return {
    loop,
    sender: link.data.sender,
    batching: { frameBytes: link.batchBytes, batchBytes, flushIntervalMs },
    isOpen: () => link.state === 'open',
    check() {
      side.refuseFramesOn(link.control, link.data);
      side.check();
      if (side.hasEnded && !isFinishing) throw broken('the reader ended it first');
    },
    transmit: () => link.transmit(),
    tryFinish() {
      isFinishing ||= link.state === 'open';
      link.finish();
      side.check();
      return isFinishing && side.hasEnded;
    },
    close: () => side.close(),
  };
}

export function openSocketInlet(connection: Connection, settings: SocketSettings): Inlet {
  const side = new SocketSide(connection, settings);
  return {
    loop: side.loop,
    receivers: [side.link.data.receiver],
    hasEnded() {
      side.refuseFramesOn(side.link.control);
      return side.hasEnded;
    },
    check: () => side.check(),
    close: () => side.close(),
  };
}
