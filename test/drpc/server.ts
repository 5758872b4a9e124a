import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { start } from 'waterspout';
import { serveDrpc } from 'waterspout/drpc';
import topology from './functions.mjs';

/** The test topology, served on a free port until the test ends. */
export async function served(options = {}) {
  const app = await start(topology, { threads: 0 });
  onTestFinished(() => app.stop({ timeoutMs: 0 }).catch(() => {}));
  const server = await serveDrpc(app, topology, { listen: [0], ...options });
  const [{ port }] = server.addresses;
  const emitted = async (name) => (await app.metrics()).components[`${name} requests`].emitted;
  const started = (name) => vi.waitUntil(() => emitted(name), { timeout: 10_000, interval: 2 });
  return { app, server, port, emitted, started, ask: (path, init) => ask(port, path, init) };
}

/** Unlike `fetch`, it sends whatever headers it is given. A JSON body is parsed. */
export async function ask(port, path, { body, ...init } = {}) {
  const method = body === undefined ? 'GET' : 'POST';
  const [response] = await once(request({ host: '127.0.0.1', port, path, method, ...init }).end(body), 'response');
  const isJson = response.headers['content-type'] === 'application/json';
  return [response.statusCode, (isJson ? JSON.parse : String)(await buffer(response))];
}

/** `closed` gives all that the server sent. */
export async function socketTo(port) {
  const socket = connect(port, '127.0.0.1');
  onTestFinished(() => socket.destroy());
  await once(socket, 'connect');
  const chunks = [];
  socket.on('data', (chunk) => chunks.push(chunk)).on('error', () => {});
  const received = () => Buffer.concat(chunks);
  return { socket, received, closed: new Promise((resolve) => socket.on('close', () => resolve(received()))) };
}
