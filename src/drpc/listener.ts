import { setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { listenOn } from '../base/listening.js';
import { HttpExchange } from './http.js';
import type { Address } from './options.js';
import type { Service } from './service.js';

/** HTTP begins with a method in capitals. Thrift begins with a frame's length, whose top byte is far smaller. */
const LEAST_HTTP_BYTE = 'A'.charCodeAt(0);

/** One port. Each connection speaks HTTP or Thrift, and its first byte says which. */
export class Listener {
  private readonly server: Server;
  /** Each connection, with the signal that it has closed. */
  private readonly sockets = new Map<Socket, AbortSignal>();
  private loopbackName: string | null = null;

  constructor(private readonly service: Service) {
    const { receiveTimeoutMs, maxConnections } = service.limits;
    const onRequest = (request: IncomingMessage, response: ServerResponse) => {
      const departure = this.sockets.get(request.socket) ?? AbortSignal.abort();
      void new HttpExchange(service, request, response, departure).run(this.loopbackName);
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
    this.loopbackName = loopbackName;
    return address;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.sockets.keys()) socket.destroy();
    await closed;
  }

  /** A client may connect long before its first call, as Storm's does. */
  private accept(socket: Socket, speakHttp: () => void): void {
    const hangUp = () => socket.destroy();
    const departure = new AbortController();
    setMaxListeners(Infinity, departure.signal);
    this.sockets.set(socket, departure.signal);
    socket.on('close', () => {
      this.sockets.delete(socket);
      departure.abort();
    });
    socket.on('error', hangUp).on('end', hangUp);
    socket.once('data', async (chunk: Buffer) => {
      socket.off('end', hangUp).pause().unshift(chunk);
      if (chunk[0] >= LEAST_HTTP_BYTE) speakHttp();
      else await this.speakThrift(socket, departure.signal).catch(hangUp);
      socket.resume();
    });
  }

  private async speakThrift(socket: Socket, departure: AbortSignal): Promise<void> {
    const { ThriftConnection } = await import('./thrift.js');
    new ThriftConnection(this.service, socket, departure).start();
  }
}
