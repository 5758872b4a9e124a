// TCP links. They are made by `listenForLinks` (socket-listener.ts), `dial` (socket-dial.ts), `createSocketLink` and
// `openSocketLink` (socket-link.ts), and `openMessages` (socket-messages.ts).

import type { TransportSettings } from '../base/settings.js';
import type { Link } from './link.js';
import type { LinkEnd } from './ring-link.js';

/** Who one side is. The numbers are integers: `worker` of 32 bits with a sign, and `incarnation` a safe one. */
export interface Identity {
  readonly fingerprint: string;
  readonly worker: number;
  readonly incarnation: number;
}

/** What each side says first. A listener answers with its identity, and repeats the dialler's `link`. */
export interface Hello extends Identity {
  /** The incarnation that the other side must have, or 0 for any. */
  readonly expectedIncarnation: number;
  /** What the connection is for: any 32-bit integer with a sign. */
  readonly link: number;
}

/**
 * A socket that is authenticated and has passed the handshake. Its heartbeats run, and what arrives waits for a link.
 * It stays on its thread, whose event loop it keeps alive until it is attached or closed.
 */
export interface Connection {
  readonly peer: Hello;
  /** Does nothing once it is attached. */
  close(): void;
}

export interface ListenOptions {
  readonly host: string;
  /** 0 for any that is free. */
  readonly port: number;
  readonly transport: TransportSettings;
  readonly identity: Identity;
  onConnection(connection: Connection): void;
  /** Called for every socket that does not become a connection, so rate-limit what it logs. */
  onRefusal(reason: string): void;
}

export interface LinkListener {
  readonly port: number;
  readonly refused: number;
  /** Ends the handshakes in progress. Connections that were handed out live on. */
  close(): Promise<void>;
}

export interface DialOptions {
  readonly host: string;
  readonly port: number;
  readonly transport: TransportSettings;
  readonly hello: Hello;
  /** `dial` rejects with its reason. */
  readonly signal?: AbortSignal;
  /** Tries again, with backoff, after anything but a refusal. */
  readonly retry: boolean;
  onRetry?(error: Error): void;
}

export interface SocketLinkOptions {
  /** A longer frame from the other side breaks the link before anything is allocated for it. 1 GiB by default. */
  readonly maxFrameBytes?: number;
  /** Called instead of `onBroken` after a clean end, which either side starts with `finish`. */
  onEnd?(): void;
}

/**
 * The creating thread's hold on a link. It keeps that thread's event loop alive until it is closed or has ended.
 * Whichever way it ends, frames that arrived before can still be read, and frames sent afterwards are discarded.
 */
export interface SocketLink {
  /** For `openLink` or `openSocketLink`, once, on any thread, before or after `attach`. */
  readonly end: LinkEnd;
  /** Takes over the connection. Closes it if the link is closed already. */
  attach(connection: Connection): void;
  /** Drops the socket at once and calls no callback. The other side sees a break. */
  close(): void;
}

/** An open end. Its `close` only lets go of the link on this thread: the socket belongs to the `SocketLink`. */
export interface OpenSocketLink extends Link {
  /** Past 'open', what is sent is discarded. A failed write shows here at once, before any callback. */
  readonly state: 'open' | 'draining' | 'over';
  /**
   * Starts a clean end, and discards what is sent afterwards. Keep flushing and polling until `onEnd`, which comes
   * when the other side has taken in every frame. If the other side has finished first, this one is cut off: what it
   * sends from then on is discarded, even before `onEnd` tells it so.
   */
  finish(): void;
}

export interface MessageHandlers {
  /** `bytes` is the handler's to keep. */
  onMessage(bytes: Buffer): void;
  /** Called once, after the last message, whichever side closed. The reason is null after a clean end. */
  onClose(reason: string | null): void;
}

export interface Messages {
  /** Up to 1 GiB. The bytes are copied. */
  send(bytes: Uint8Array): void;
  /** Resolves when the other side has taken in all that was sent, or the link has broken. */
  close(): Promise<void>;
}
