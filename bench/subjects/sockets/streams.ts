// One connection of node:net, or with a secret of node:tls.

import { once } from 'node:events';
import net, { type AddressInfo, type Socket } from 'node:net';
import tls from 'node:tls';
import { type Receiving, type SocketParams, sendingTime } from './two-processes.js';

const HOST = '127.0.0.1';
/** A pre-shared key goes with SHA-256, and this is the fastest such suite. */
const ciphers = 'TLS_AES_128_GCM_SHA256';

export async function receiveChunks({ secret }: SocketParams, onChunk: (chunk: Buffer) => void): Promise<Receiving> {
  const server = secret ? tls.createServer({ ciphers, pskCallback: () => Buffer.from(secret) }) : net.createServer();
  await once(server.listen(0, HOST), 'listening');
  const ended = once(server, secret ? 'secureConnection' : 'connection').then(([socket]) => {
    server.close();
    return once(socket.on('data', onChunk), 'end');
  });
  return { port: (server.address() as AddressInfo).port, ended };
}

/** Calls `write` with the socket corked, for as long as is needed, and returns how many times. */
export async function sendChunks(params: SocketParams, port: number, write: (socket: Socket) => void): Promise<number> {
  const { secret } = params;
  const pskCallback = () => ({ psk: Buffer.from(secret as string), identity: 'bench' });
  // There is no certificate whose name could be checked.
  const checkServerIdentity = () => undefined;
  const socket = secret
    ? tls.connect({ host: HOST, port, ciphers, pskCallback, checkServerIdentity })
    : net.connect(port, HOST);
  await once(socket.setNoDelay(), secret ? 'secureConnect' : 'connect');
  let writes = 0;
  for (const isOver = sendingTime(params); !isOver(); writes++) {
    socket.cork();
    write(socket);
    socket.uncork();
    if (socket.writableNeedDrain) await once(socket, 'drain');
  }
  await once(socket.end(), 'close');
  return writes;
}
