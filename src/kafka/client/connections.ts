import { isIP } from 'node:net';
import { type API, Connection, loggers, ResponseError } from '@platformatic/kafka';
import type { Address } from '../../base/settings.js';
import type { KafkaConnection } from '../connection-options.js';
import { connectionError, KafkaError, refusal } from './errors.js';

const SASL_AUTHENTICATION_FAILED = 58;
const CONNECT_TIMEOUT_MS = 10_000;
export const REBALANCE_TIMEOUT_MS = 60_000;

/** A broker answers a connection's requests in turn, so those that it may sit on get a connection of their own. */
const REQUEST_TIMEOUTS_MS = { control: 10_000, records: 30_000, joining: REBALANCE_TIMEOUT_MS + 5000 };
export type Lane = keyof typeof REQUEST_TIMEOUTS_MS;

interface Link {
  readonly connection: Connection;
  readonly ready: ReturnType<Connection['connect']>;
}

/** One task's connections. Each is made when it is first needed, and dropped at its first fault. */
export class Connections {
  private readonly links = new Map<string, Link>();
  private isClosed = false;

  constructor(private readonly options: KafkaConnection) {
    // DEBUG=* would print each request, and so the password.
    if (options.sasl) loggers.protocol.enabled = false;
  }

  /** Gives any response, so the caller must look at its error codes. */
  async request<Args extends unknown[], Response>(
    address: Address,
    lane: Lane,
    api: API<Args, Response>,
    args: Args,
  ): Promise<Response> {
    const broker = `${address.host}:${address.port}`;
    const key = `${lane} ${broker}`;
    if (this.isClosed) throw new KafkaError('CLOSED', 'The task has closed');
    const link = this.links.get(key) ?? this.open(key, address, lane);
    try {
      await link.ready;
      return await api.async(link.connection, ...args);
    } catch (error) {
      if (error instanceof ResponseError) return error.response;
      this.drop(key, link.connection);
      throw connectionError(broker, error);
    }
  }

  close(): void {
    this.isClosed = true;
    for (const [key, { connection }] of this.links) this.drop(key, connection);
  }

  private open(key: string, { host, port }: Address, lane: Lane): Link {
    const { clientId = 'waterspout', sasl } = this.options;
    const tls = this.options.tls === true ? {} : this.options.tls || undefined;
    const connection = new Connection(clientId, {
      tls,
      tlsServerName: tls?.servername ?? isIP(host) === 0,
      sasl: sasl?.mechanism === 'OAUTHBEARER' ? { ...sasl, authBytesValidator: checkToken } : sasl,
      connectTimeout: CONNECT_TIMEOUT_MS,
      requestTimeout: REQUEST_TIMEOUTS_MS[lane],
    });
    // Not from within the library's own handlers, which go on to use the socket.
    const drop = () => queueMicrotask(() => this.drop(key, connection));
    connection.on('error', drop).once('close', drop);
    const link = { connection, ready: connection.connect(host, port) };
    this.links.set(key, link);
    return link;
  }

  private drop(key: string, connection: Connection): void {
    if (this.links.get(key)?.connection !== connection) return;
    this.links.delete(key);
    connection.close(() => {});
    // `close` alone waits until all is written, which a dead broker never allows.
    connection.socket?.destroy();
  }
}

/** A broker refuses a token with no error code, by saying anything at all (RFC 7628). */
function checkToken(answer: Buffer, callback: (error: Error | null, answer: Buffer) => void): void {
  callback(answer.length === 0 ? null : refusal(SASL_AUTHENTICATION_FAILED, 'take our token', String(answer)), answer);
}
