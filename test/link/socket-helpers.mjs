// Shared by the tests and by the threads and processes that they start.

import { setTimeout as sleep } from 'node:timers/promises';
import { loadAddon } from '../../src/link/addon.js';
import { bodyOf } from '../../src/link/link.js';
import { dial } from '../../src/link/socket-dial.js';
import { createSocketLink, openSocketLink } from '../../src/link/socket-link.js';
import { listenForLinks } from '../../src/link/socket-listener.js';

export const SECRET = 'a secret of more than thirty-two bytes';
export const IDENTITY = { fingerprint: 'topology', worker: 0, incarnation: 7 };
export const HELLO = { fingerprint: 'topology', worker: 1, incarnation: 2 ** 50, expectedIncarnation: 0, link: -3 };

export const settings = (changes = {}) => ({
  batchBytes: 256 * 1024,
  bufferBytes: null,
  flushIntervalMs: 1,
  sendThreads: 0,
  receiveThreads: 0,
  heartbeatTimeoutMs: 20_000,
  secret: null,
  ...changes,
});

/** A listener that keeps what it is told. */
export async function listen(transport = {}, options = {}) {
  const connections = [];
  const refusals = [];
  const listener = await listenForLinks({
    host: '127.0.0.1',
    port: 0,
    transport: settings(transport),
    identity: IDENTITY,
    onConnection: (connection) => connections.push(connection),
    onRefusal: (reason) => refusals.push(reason),
    ...options,
  });
  const close = () => {
    for (const connection of connections) connection.close();
    return listener.close();
  };
  return { listener, port: listener.port, connections, refusals, close };
}

export const connect = (port, transport = {}, options = {}) =>
  dial({ host: '127.0.0.1', port, transport: settings(transport), hello: HELLO, retry: false, ...options });

/** The two sides of one connection. */
export async function connectPair(near = {}, far = near) {
  const { port, connections, listener } = await listen(far);
  const dialled = await connect(port, near);
  await listener.close();
  return [dialled, connections[0]];
}

/** An open end that flushes and polls whenever it is woken, and keeps what arrives unless `onFrame` is replaced. */
export class Reader {
  frames = { data: [], control: [] };
  isPaused = false;
  onFrame = (lane, tag, bytes) => this.frames[lane].push({ tag, bytes: Buffer.from(bytes) });

  constructor(end) {
    this.waiter = new (loadAddon().Waiter)(() => this.turn());
    this.link = openSocketLink(end, this.waiter);
    this.parking = setImmediate(() => this.turn());
  }

  send(lane, tag, bytes) {
    this.link[lane].sender.send(tag, bytes.length, bodyOf(bytes));
    this.link.transmit();
  }

  resume() {
    this.isPaused = false;
    this.turn();
  }

  turn() {
    if (this.isPaused) return;
    for (const lane of ['control', 'data']) {
      const { sender, receiver } = this.link[lane];
      sender.flush();
      receiver.poll((tag, { bytes }, at, length) => this.onFrame(lane, tag, bytes.subarray(at, at + length)));
      receiver.release();
    }
    if (!this.waiter.tryPark()) this.parking = setImmediate(() => this.turn());
  }

  close() {
    this.isPaused = true;
    this.link.close();
    this.waiter.close();
  }
}

/** A socket link that is open on this thread. `endings` holds each reason given, and null for a clean end. */
export function openSide({ ringBytes = 65_536, maxFrameBytes, ...transport } = {}, connection = null) {
  const endings = [];
  const socket = createSocketLink(settings(transport), ringBytes, (reason) => endings.push(reason), {
    maxFrameBytes,
    onEnd: () => endings.push(null),
  });
  if (connection) socket.attach(connection);
  const reader = new Reader(socket.end);
  const close = () => {
    reader.close();
    socket.close();
  };
  return { socket, reader, endings, close };
}

/** Bytes that differ from place to place and from seed to seed. */
export function pattern(length, seed = 0) {
  const period = Buffer.from(Array.from({ length: 251 }, (_, index) => index + seed));
  return Buffer.alloc(length, period);
}

/** Repeats `check` until it stops throwing. */
export async function until(check) {
  for (const deadline = Date.now() + 15_000; ; await sleep(2)) {
    try {
      return check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
