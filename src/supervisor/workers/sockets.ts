import { invalidOption } from '../../base/option-rules.js';
import { messageOf } from '../../base/preview.js';
import type { Address, Logger, TransportSettings } from '../../base/settings.js';
import { formatAddress } from '../../link/socket-address.js';
import { dial } from '../../link/socket-dial.js';
import { createSocketLink } from '../../link/socket-link.js';
import { listenForLinks } from '../../link/socket-listener.js';
import type { Connection, Identity, LinkListener, SocketLink } from '../../link/socket-types.js';
import { CONTROL_LINK, type Directory } from './protocol.js';

export const LOOPBACK = '127.0.0.1';
const WARNING_EVERY_MS = 5000;
/** A connection can come before this worker is told of its link. It is dropped if that never happens. */
const EARLY_MS = 30_000;

/** A refusal mostly means that the other worker has restarted, and the coordinator is about to hear of it. */
const REFUSED_PAUSE_MS = 250;

interface Unattached {
  readonly link: SocketLink;
  readonly worker: number;
  readonly onBroken: (reason: string) => void;
  dialling: AbortController | null;
}

export interface SocketsOptions {
  readonly identity: Identity;
  readonly transport: TransportSettings;
  /** Null for workers on this machine, which listen on loopback wherever there is a port. */
  readonly peers: readonly Address[] | null;
  readonly logger: Logger | null;
  readonly onControl?: (connection: Connection) => void;
}

/** One process's listener, and the connecting of its links. Of two workers, the one with the higher number dials. */
export class Sockets {
  private listener: LinkListener | null = null;
  private directory: Directory = new Map();
  private readonly unattached = new Map<number, Unattached>();
  private readonly early = new Map<number, Connection>();
  private readonly warnedAt = new Map<string, number>();

  constructor(readonly options: SocketsOptions) {}

  get port(): number {
    return (this.listener as LinkListener).port;
  }

  async listen(): Promise<void> {
    const { identity, transport, peers } = this.options;
    this.listener = await listenForLinks({
      ...(peers?.[identity.worker] ?? { host: LOOPBACK, port: 0 }),
      transport,
      identity,
      onConnection: (connection) => this.accept(connection),
      onRefusal: (reason) => this.warn('refusal', { refused: this.listener?.refused }, reason),
    });
  }

  /** The link can be used at once. Its frames leave when the other worker has been reached. */
  open(
    id: number,
    worker: number,
    ringBytes: number,
    onBroken: (reason: string) => void,
  ): Pick<SocketLink, 'end' | 'close'> {
    const link = createSocketLink(this.options.transport, ringBytes, onBroken);
    const waiting: Unattached = { link, worker, onBroken, dialling: null };
    const early = this.early.get(id);
    this.early.delete(id);
    this.unattached.set(id, waiting);
    if (early) this.accept(early);
    else this.dialLink(id, waiting);
    return {
      end: link.end,
      close: () => {
        this.unattached.delete(id);
        waiting.dialling?.abort();
        link.close();
      },
    };
  }

  setDirectory(directory: Directory): void {
    const before = this.directory;
    this.directory = directory;
    for (const [id, waiting] of this.unattached) {
      if (directory.get(waiting.worker)?.incarnation !== before.get(waiting.worker)?.incarnation)
        this.dialLink(id, waiting);
    }
  }

  /** Tries until `signal` aborts, or the other side refuses. `incarnation` 0 takes any. */
  async dial(
    worker: number,
    port: number,
    incarnation: number,
    link: number,
    signal: AbortSignal,
  ): Promise<Connection> {
    const { identity, transport, peers } = this.options;
    const { host, ...rest } = peers?.[worker] ?? { host: LOOPBACK, port };
    const address = formatAddress(host, rest.port);
    const connection = await dial({
      host,
      port: rest.port,
      transport,
      hello: { ...identity, expectedIncarnation: incarnation, link },
      signal,
      retry: true,
      onRetry: (error) =>
        this.warn(`dial ${worker}`, { worker }, `Waiting for worker ${worker} at ${address}: ${error.message}`),
    });
    if (connection.peer.worker === worker) return connection;
    connection.close();
    throw invalidOption(
      `${address} should be worker ${worker}, and is worker ${connection.peer.worker}. Give every peer the same list, in the same order`,
    );
  }

  async close(): Promise<void> {
    for (const connection of this.early.values()) connection.close();
    await this.listener?.close();
  }

  private dialLink(id: number, waiting: Unattached): void {
    const entry = this.directory.get(waiting.worker);
    if (waiting.worker > this.options.identity.worker) return;
    waiting.dialling?.abort();
    if (entry === undefined) return;
    waiting.dialling = new AbortController();
    const { signal } = waiting.dialling;
    this.dial(waiting.worker, entry.port, entry.incarnation, id, signal).then(
      (connection) => (signal.aborted ? connection.close() : this.accept(connection)),
      (error) =>
        signal.aborted || setTimeout(() => signal.aborted || waiting.onBroken(messageOf(error)), REFUSED_PAUSE_MS),
    );
  }

  private accept(connection: Connection): void {
    const { link: id, worker } = connection.peer;
    const waiting = this.unattached.get(id);
    if (id === CONTROL_LINK) {
      if (this.options.onControl) this.options.onControl(connection);
      else connection.close();
    } else if (waiting?.worker === worker) {
      this.unattached.delete(id);
      waiting.link.attach(connection);
    } else {
      this.keepEarly(id, connection);
    }
  }

  private keepEarly(id: number, connection: Connection): void {
    this.early.get(id)?.close();
    this.early.set(id, connection);
    setTimeout(() => {
      if (this.early.get(id) !== connection) return;
      this.early.delete(id);
      connection.close();
    }, EARLY_MS).unref();
  }

  /** A partition or a scanner makes the same thing happen many times a second. */
  private warn(topic: string, fields: object, message: string): void {
    const now = performance.now();
    if (now - (this.warnedAt.get(topic) ?? -Infinity) < WARNING_EVERY_MS) return;
    this.warnedAt.set(topic, now);
    this.options.logger?.warn(fields, message);
  }
}
