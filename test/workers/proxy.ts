import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { asPeer, freeAddresses } from './launch.js';

/**
 * The lists of two peers, of which the second reaches the first through a proxy. `connections` are the open ones, oldest first.
 * `bytes` leaves out the first, on which worker 0 leads the run. `edit` may change what passes.
 */
export async function addressesThroughProxy() {
  const [first, second, own] = await freeAddresses(3);
  const [host, port] = first.split(':');
  const proxy = { bytes: 0, connections: [], edit: (_bytes) => {} };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host, port: Number(port), noDelay: true }, () => proxy.connections.push(near));
    for (const socket of [near, far]) {
      socket.on('data', (bytes) => proxy.edit(bytes));
      socket.pipe(socket === near ? far : near);
      socket.on('data', ({ length }) => (proxy.bytes += near === proxy.connections[0] ? 0 : length));
      socket.on('error', () => {});
      socket.on('close', () => (socket === near ? far : near).end());
    }
    near.on('close', () => (proxy.connections = proxy.connections.filter((open) => open !== near)));
  });
  await once(server.listen(Number(own.split(':')[1]), host), 'listening');
  onTestFinished(() => void server.close());
  const lists = [first, own].map((way) => [way, second]);
  return { proxy, lists };
}

export async function peersThroughProxy(staged) {
  const { proxy, lists } = await addressesThroughProxy();
  return { proxy, peers: lists.map((addresses, index) => staged.run(asPeer(addresses, index))) };
}
