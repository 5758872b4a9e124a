// Sends requests at a fixed rate, whether or not earlier ones have been answered. Each is timed from when it was due,
// so a server that stalls is charged for all that it held up. It shares the cores, and so writes to bare sockets.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { countPrimes } from '../../../examples/fastify/primes.js';
import type { Timing } from '../shared/steady-rate.js';
import { Latencies } from './latencies.js';

export interface Load extends Timing {
  readonly port: number;
  readonly requestsPerSecond: number;
  /** Each request counts the primes below this. */
  readonly limit: number;
}

/** More than the server queues, so that it can shed load. A request that finds none free waits, and is timed. */
const CONNECTIONS = 600;

export async function measure(load: Load) {
  const generator = new Generator(load);
  await generator.connect();
  return generator.run();
}

class Generator {
  private readonly request = Buffer.from(`GET /primes/${this.load.limit} HTTP/1.1\r\nhost: localhost\r\n\r\n`);
  private readonly answer = JSON.stringify({ primes: countPrimes(this.load.limit) });
  private readonly latencies = new Latencies();
  private readonly free: Socket[] = [];
  private readonly dueMs = new Map<Socket, number>();
  private startMs = 0;
  private due = 0;
  private sent = 0;
  private served = 0;
  private shed = 0;

  constructor(private readonly load: Load) {}

  async connect(): Promise<void> {
    while (this.free.length < CONNECTIONS) {
      const socket = connect({ port: this.load.port, host: '127.0.0.1', noDelay: true });
      await once(socket, 'connect');
      this.free.push(socket.on('data', (response) => this.receive(socket, response.toString('latin1'))));
    }
  }

  async run() {
    const { requestsPerSecond, warmUpMs, measureMs } = this.load;
    const total = (requestsPerSecond * (warmUpMs + measureMs)) / 1000;
    this.startMs = performance.now();
    while (this.sent < total || this.free.length < CONNECTIONS) {
      this.due = Math.min(total, Math.floor(((performance.now() - this.startMs) * requestsPerSecond) / 1000));
      this.sendDue();
      await sleep(1);
    }
    const seconds = (performance.now() - this.startMs - warmUpMs) / 1000;
    for (const socket of this.free) socket.destroy();
    const [p50, p99, p999] = [50, 99, 99.9].map((percentile) => this.latencies.atMs(percentile));
    return { rate: this.served / seconds, shed: this.shed / seconds, p50, p99, 'p99.9': p999 };
  }

  private sendDue(): void {
    while (this.sent < this.due && this.free.length > 0) {
      const socket = this.free.pop() as Socket;
      this.dueMs.set(socket, (++this.sent * 1000) / this.load.requestsPerSecond);
      socket.write(this.request);
    }
  }

  private receive(socket: Socket, response: string): void {
    const isShed = response.startsWith('HTTP/1.1 503');
    assert.ok(response.endsWith(isShed ? '}' : this.answer), response);
    const dueMs = this.dueMs.get(socket) as number;
    if (dueMs > this.load.warmUpMs) {
      this[isShed ? 'shed' : 'served']++;
      if (!isShed) this.latencies.add(performance.now() - this.startMs - dueMs);
    }
    this.free.push(socket);
    this.sendDue();
  }
}
