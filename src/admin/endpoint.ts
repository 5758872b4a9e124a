import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { WaterspoutError } from '../base/errors.js';
import { listenOn } from '../base/listening.js';
import { invalidOption } from '../base/option-rules.js';
import { messageOf } from '../base/preview.js';
import type { Address } from '../base/settings.js';
import { Guard } from './guard.js';
import { type Reply, SIGNATURE, text } from './reply.js';
import type { Route } from './routes.js';

const MOST_CONNECTIONS = 256;
const RECEIVE_TIMEOUT_MS = 10_000;
/** At a close, how long the answers under way may take. One of them is often to the stop that caused it. */
const LAST_ANSWERS_MS = 1000;

const ON_EVERY_REPLY = {
  [SIGNATURE]: '1',
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  // The page carries the rest of its policy itself.
  'content-security-policy': "frame-ancestors 'none'",
};

/** The HTTP server. */
export class Endpoint {
  private readonly server = createServer({
    requestTimeout: RECEIVE_TIMEOUT_MS,
    connectionsCheckingInterval: RECEIVE_TIMEOUT_MS,
  });
  private readonly answering = new Set<Promise<unknown>>();
  /** The oldest first. */
  private readonly connections = new Set<Socket>();
  private readonly awaitingReply = new WeakSet<Socket>();

  constructor(private readonly routes: ReadonlyMap<string, Route>) {
    this.server.on('connection', (socket) => this.admit(socket));
  }

  async listen(wanted: Address, token: string | null): Promise<Address> {
    const { address, loopbackName } = await listenOn(this.server, wanted, 'The admin endpoint');
    if (loopbackName === null && token === null) {
      await this.close();
      throw invalidOption(
        `The admin endpoint needs a token to listen on ${wanted.host}, which is beyond loopback. ` +
          'Set WATERSPOUT_ADMIN_TOKEN, for example to what `openssl rand -hex 32` prints',
      );
    }
    const guard = new Guard(loopbackName, token);
    this.server.on('request', (request, response) => {
      const closed: Promise<unknown> = new Promise((resolve) => response.once('close', resolve));
      this.answering.add(closed);
      void closed.then(() => this.answering.delete(closed));
      const { socket } = request;
      this.awaitingReply.add(socket);
      void this.replyTo(request, guard).then((reply) => {
        this.awaitingReply.delete(socket);
        send(reply, response);
      });
    });
    return address;
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    await Promise.race([Promise.all(this.answering), sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
    this.server.closeAllConnections();
    await closed;
  }

  /** The oldest idle connection makes room. If the newest were refused, idle ones could fail the probes. */
  private admit(socket: Socket): void {
    const { connections } = this;
    connections.add(socket.once('close', () => connections.delete(socket)));
    if (connections.size <= MOST_CONNECTIONS) return;
    const idle = [...connections].find((each) => !this.awaitingReply.has(each)) ?? socket;
    connections.delete(idle.destroy());
  }

  private async replyTo(request: IncomingMessage, guard: Guard): Promise<Reply> {
    const { url = '', method = '', headers } = request;
    const route = this.routes.get(url.split('?')[0]);
    const refusal = guard.refusalOf(headers, route?.access ?? 'read');
    if (refusal !== null) return refusal;
    if (route === undefined)
      return text(404, `There is no such path. These exist: ${[...this.routes.keys()].join(' ')}`);
    const methods = route.access === 'change' ? ['POST'] : ['GET', 'HEAD'];
    if (!methods.includes(method)) return text(405, `Use ${methods[0]}`, { allow: methods.join(', ') });
    try {
      return await route.answer(request);
    } catch (error) {
      return text(error instanceof WaterspoutError && error.code === 'STOPPED' ? 503 : 500, messageOf(error));
    }
  }
}

function send({ status, type, body, headers }: Reply, response: ServerResponse): void {
  response.writeHead(status, {
    ...ON_EVERY_REPLY,
    ...headers,
    'content-type': type,
    'content-length': Buffer.byteLength(body),
  });
  response.end(body);
}
