import { WaterspoutError } from '../base/errors.js';
import { loadAddon } from './addon.js';
import type { Listener } from './addon-types.js';
import { formatAddress, resolveHost } from './socket-address.js';
import { Handshake, type HelloCodec } from './socket-handshake.js';
import type { Hello, LinkListener, ListenOptions } from './socket-types.js';

/**
 * One more ends the oldest, so idle strangers lock nobody out. Each turn of the event loop accepts one, so a handshake
 * has at least this many turns to complete.
 */
export const MAX_PENDING_HANDSHAKES = 256;

/** The pause after the process has run out of descriptors or memory. */
const ACCEPT_PAUSE_MS = 100;

/** Listens on the host's first address. Rejects with INVALID_OPTION for one that may not be used, or else FAILED. */
export async function listenForLinks(options: ListenOptions): Promise<LinkListener> {
  const { host, port, transport } = options;
  try {
    const [codec, [address]] = await Promise.all([import('./hello.js'), resolveHost(host, port, transport.secret)]);
    return new Acceptor(address, options, codec);
  } catch (cause) {
    if (cause instanceof WaterspoutError) throw cause;
    const message = `Could not listen on ${formatAddress(host, port)}: ${(cause as Error).message}.`;
    throw new WaterspoutError('FAILED', message, { cause });
  }
}

class Acceptor implements LinkListener {
  readonly port: number;
  refused = 0;
  private readonly listener: Listener;
  /** The oldest first. */
  private readonly pending = new Set<Handshake>();

  constructor(
    address: string,
    private readonly options: ListenOptions,
    private readonly codec: HelloCodec,
  ) {
    const { port, transport, identity } = options;
    // An identity that cannot be sent should fail the caller, not the first connection.
    codec.encodeHello({ ...identity, expectedIncarnation: 0, link: 0 });
    this.listener = new (loadAddon().Listener)(() => this.onPending(), address, port, transport.bufferBytes);
    this.port = this.listener.port;
    this.listener.wait();
  }

  async close(): Promise<void> {
    this.listener.close();
    for (const handshake of this.pending) handshake.cancel();
    this.pending.clear();
  }

  private onPending(): void {
    try {
      this.accept();
    } catch (error) {
      setTimeout(() => this.listener.wait(), ACCEPT_PAUSE_MS).unref();
      this.makeRoom();
      this.refuse(`Could not accept a connection: ${(error as Error).message}.`);
      return;
    }
    this.listener.wait();
    if (this.pending.size > MAX_PENDING_HANDSHAKES) this.makeRoom();
  }

  private accept(): void {
    const handshake: Handshake = new Handshake(this.options.transport, this.codec, {
      answer: (peer) => this.answer(handshake, peer),
      onConnection: (connection) => {
        this.pending.delete(handshake);
        this.options.onConnection(connection);
      },
      onFailure: ({ reason }) => {
        this.pending.delete(handshake);
        this.refuse(`Refused a connection from ${from}: ${reason}.`);
      },
    });
    let from: string | undefined;
    try {
      const remote = handshake.pump.tryAccept(this.listener);
      if (remote !== null) from = formatAddress(remote.address, remote.port);
    } finally {
      if (from === undefined) handshake.cancel();
      else this.pending.add(handshake);
    }
  }

  /** Sent even to a side that will be refused, which works out the reason from it. */
  private answer(handshake: Handshake, { link }: Hello): Hello {
    const hello = { ...this.options.identity, expectedIncarnation: 0, link };
    handshake.pump.sendHello(this.codec.encodeHello(hello));
    return hello;
  }

  private makeRoom(): void {
    const [oldest] = this.pending;
    oldest?.giveUp('too many handshakes were in progress');
  }

  private refuse(reason: string): void {
    this.refused++;
    this.options.onRefusal(reason);
  }
}
