import type { TransportSettings } from '../base/settings.js';
import { loadAddon } from './addon.js';
import type { Driver, Pump } from './addon-types.js';
import type { VersionedHello } from './hello.js';
import { createConnection, createPump } from './socket-connection.js';
import type { Connection, Hello } from './socket-types.js';

export type HelloCodec = typeof import('./hello.js');

/** A handshake may take as long as a link may be silent, and at least this. */
const LEAST_TIMEOUT_MS = 1000;

export interface HandshakeFailure {
  readonly reason: string;
  /** Trying again would not help. */
  readonly isRefusal: boolean;
}

export interface HandshakeHandlers {
  /** This side's hello, which a listener sends now. */
  answer(peer: Hello): Hello;
  onConnection(connection: Connection): void;
  onFailure(failure: HandshakeFailure): void;
}

/** Sees one socket through to a connection or a failure. The caller gives `pump` its socket. */
export class Handshake {
  readonly pump: Pump;
  private readonly driver: Driver;
  private readonly timer: NodeJS.Timeout;
  private isOver = false;

  constructor(
    transport: TransportSettings,
    private readonly codec: HelloCodec,
    private readonly handlers: HandshakeHandlers,
  ) {
    this.pump = createPump(transport, () => this.check());
    this.driver = new (loadAddon().Driver)(() => this.driver.close(), this.pump.id, true, true, null);
    const timeoutMs = Math.max(transport.heartbeatTimeoutMs, LEAST_TIMEOUT_MS);
    this.timer = setTimeout(() => this.giveUp(`the handshake took more than ${timeoutMs} ms`), timeoutMs);
  }

  /** Fails, unless a last look finds it complete: it may be this thread that was slow. */
  giveUp(reason: string): void {
    this.driver.fetch();
    this.check();
    this.fail({ reason, isRefusal: false });
  }

  /** Calls no handler. */
  cancel(): void {
    if (this.tryEnd()) this.pump.close();
  }

  private check(): void {
    if (this.isOver) return;
    // In this order, since another thread may read the hello and the end of the stream between the two.
    const outcome = this.pump.outcome();
    const bytes = this.pump.hello();
    if (bytes !== null && outcome?.kind !== 'refused') this.judge(this.codec.decodeHello(bytes));
    else if (outcome !== null) this.fail({ reason: outcome.reason, isRefusal: outcome.kind === 'refused' });
  }

  private judge(hello: VersionedHello | null): void {
    if (hello === null) return void this.fail({ reason: 'the other side sent a malformed hello', isRefusal: true });
    const { version: _, ...peer } = hello;
    const mismatch = this.codec.findMismatch(this.handlers.answer(peer), hello);
    if (mismatch !== null) return void this.fail({ reason: mismatch, isRefusal: true });
    this.tryEnd();
    this.handlers.onConnection(createConnection(this.pump, peer));
  }

  private fail(failure: HandshakeFailure): void {
    if (this.isOver) return;
    this.cancel();
    this.handlers.onFailure(failure);
  }

  private tryEnd(): boolean {
    if (this.isOver) return false;
    this.isOver = true;
    clearTimeout(this.timer);
    this.driver.close();
    return true;
  }
}
