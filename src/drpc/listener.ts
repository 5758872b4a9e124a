import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { listenOn } from '../base/listening.js';
import { BrowserGuard } from './browser-guard.js';
import { Client } from './client.js';
import { HttpExchange } from './http.js';
import type { Address } from './options.js';
import type { Service } from './service.js';
import { ThriftConnection } from './thrift.js';

/** HTTP begins with a method in capitals. Thrift begins with a frame's length, whose top byte is far smaller. */
const LEAST_HTTP_BYTE = 'A'.charCodeAt(0);

/** One port. Each connection speaks HTTP or Thrift, and its first byte says which. */
export class Listener {
  private readonly server: Server;
  private readonly clients = new Map<Socket, Client>();
  private guard = new BrowserGuard('localhost');

  constructor(private readonly service: Service) {
    const { receiveTimeoutMs, maxConnections } = service.limits;
    const onRequest = (request: IncomingMessage, response: ServerResponse) => {
      const client = this.clients.get(request.socket);
      if (client) new HttpExchange(service, client, request, response).start(this.guard);
    };
    const connectionsCheckingInterval = Math.ceil(receiveTimeoutMs / 4);
    this.server = createServer(
      { requestTimeout: receiveTimeoutMs, connectionsCheckingInterval, keepAlive: true },
      onRequest,
    );
    this.server.maxConnections = maxConnections;
    this.server.on('checkContinue', onRequest);
    // The HTTP server does the listening, since only then does it enforce its timeouts.
    const [speakHttp] = this.server.listeners('connection');
    this.server.removeAllListeners('connection');
    this.server.on('connection', (socket) => this.accept(socket, () => speakHttp.call(this.server, socket)));
  }

  async listen(wanted: Address): Promise<Address> {
    const { address, loopbackName } = await listenOn(this.server, wanted, 'DRPC');
    this.guard = new BrowserGuard(loopbackName);
    return address;
  }

  /** Resolves when the calls under way have been answered. */
  async settled(): Promise<void> {
    await Promise.all([...this.clients.values()].map((client) => client.settled()));
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.clients.keys()) socket.destroy();
    await closed;
  }

  /** A client may connect long before its first call, as Storm's does. */
  private accept(socket: Socket, speakHttp: () => void): void {
    const hangUp = () => socket.destroy();
    const client = new Client(socket);
    this.clients.set(socket, client);
    socket.on('close', () => this.clients.delete(socket));
    socket.on('error', hangUp).on('end', hangUp);
    socket.once('data', (chunk: Buffer) => {
      socket.off('end', hangUp).pause().unshift(chunk);
      if (chunk[0] >= LEAST_HTTP_BYTE) speakHttp();
      else new ThriftConnection(this.service, client).start();
      socket.resume();
    });
  }
}
