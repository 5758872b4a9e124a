// A whole connection: the handshake, packets through C++ into the rings, and long frames put together from those.

import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { encodeHello } from '../../../src/link/hello.js';
import { createSocketLink } from '../../../src/link/socket-link.js';
import { HELLO, listen, pattern, Reader, settings } from '../../link/socket-helpers.mjs';
import { chunksOf } from '../damage.js';
import { exchange } from '../exchange.js';

// As native/transport/wire.h draws them.
const LANES = ['control', 'data'];
const [HELLO_PACKET, END_PACKET] = [2, 4];
const [HEAD, PIECE] = [-1, -2];
const words = (...values) => Buffer.from(Int32Array.from(values).buffer);
const packet = (kind, body) => Buffer.concat([words(kind, body.length), body]);
const record = (tag, body) => Buffer.concat([words(body.length, tag), body, Buffer.alloc(-body.length & 7)]);

const RING_BYTES = 4096;
const MAX_FRAME_BYTES = 100_000;

const frame = fc.record({
  lane: fc.nat(1),
  tag: fc.nat(),
  length: fc.oneof({ weight: 8, arbitrary: fc.nat(24) }, { weight: 1, arbitrary: fc.nat(2 * RING_BYTES) }),
  pieceBytes: fc.constantFrom(0, 0, 9, 3000),
  packetBytes: fc.constantFrom(13, 65_536),
});

function packetsOf({ lane, tag, length, pieceBytes, packetBytes }): Buffer[] {
  const body = pattern(length);
  const records =
    pieceBytes === 0 || length === 0
      ? [record(tag, body)]
      : [record(HEAD, words(tag, length)), ...Array.from(chunksOf(body, pieceBytes), (piece) => record(PIECE, piece))];
  return Array.from(chunksOf(Buffer.concat(records), packetBytes), (part) => packet(lane, part));
}

class Refused extends Error {}

let arrival = Promise.withResolvers();
const { port } = await listen(
  {},
  {
    onConnection: (connection) => arrival.resolve(connection),
    onRefusal: (reason) => arrival.reject(new Refused(reason)),
  },
);

async function framesFrom(connection) {
  const ending = Promise.withResolvers();
  const socket = createSocketLink(settings(), RING_BYTES, (reason) => ending.reject(new Refused(reason)), {
    maxFrameBytes: MAX_FRAME_BYTES,
    onEnd: ending.resolve,
  });
  socket.attach(connection);
  const reader = new Reader(socket.end);
  await ending.promise.finally(() => {
    clearImmediate(reader.parking);
    reader.turn();
    reader.close();
    socket.close();
    for (const { tag, bytes } of Object.values(reader.frames).flat())
      assert(tag >= 0 && bytes.length <= MAX_FRAME_BYTES);
  });
  return LANES.map((lane) => reader.frames[lane]);
}

export default {
  samples: fc.array(frame, { maxLength: 8 }),
  tokens: [words(8, HEAD), words(1, PIECE), words(3, 0), words(END_PACKET, 0)].map((bytes) => bytes.toString('latin1')),
  write: (frames) =>
    Buffer.concat([
      Buffer.from('WSPOUT1\0'),
      packet(HELLO_PACKET, encodeHello(HELLO)),
      ...frames.flatMap(packetsOf),
      words(END_PACKET, 0),
    ]),
  async read(bytes) {
    arrival = Promise.withResolvers();
    const hungUp = exchange(port, bytes);
    return arrival.promise.then(framesFrom).finally(() => hungUp);
  },
  expected: (frames) =>
    [0, 1].map((own) =>
      frames.filter(({ lane }) => lane === own).map(({ tag, length }) => ({ tag, bytes: pattern(length) })),
    ),
  isRefusal: (error) => error instanceof Refused && error.message !== '',
};
