// A sample goes back and forth over node:net with noDelay, and is decoded and encoded again at each end.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { Sample } from '../shared/samples.js';
import { FORMATS, ROW_BYTES } from './formats.js';
import { Rally, type RallyParams } from './rally.js';
import { launchTwin } from './two-processes.js';

type Params = RallyParams & { readonly characters: number; readonly port?: number };

const { encode, decode } = FORMATS.binary;

/** Returns the way to send. With one small message out at a time, a chunk is a message, and one buffer serves for all. */
function converse(socket: Socket, { characters }: Params, add: (sample: Sample) => void): (sample: Sample) => void {
  const bytes = Buffer.alloc(ROW_BYTES + characters);
  const receiver = { add };
  socket.setNoDelay().on('data', (chunk: Buffer) => {
    assert.equal(chunk.length, bytes.length);
    decode(chunk, 0, chunk.length, 1, receiver);
  });
  return (sample) => {
    encode(bytes, 0, 1, () => sample);
    socket.write(bytes);
  };
}

export async function measure(params: Params) {
  if (params.port !== undefined) {
    const socket = connect(params.port, '127.0.0.1');
    const send = converse(socket, params, (sample) => send(sample));
    return once(socket, 'close').then(() => 0);
  }
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const farEnd = launchTwin({ ...params, port: (server.address() as AddressInfo).port });
  const [socket] = await once(server, 'connection');
  const rally = new Rally(params);
  const send = converse(socket, params, (sample) => (rally.returned(sample) ? send(rally.serve()) : socket.end()));
  send(rally.serve());
  await Promise.all([farEnd, once(server.close(), 'close')]);
  return rally.readings();
}
