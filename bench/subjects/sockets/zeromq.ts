// Samples from a Push socket of zeromq.js to a Pull, a message each. libzmq does the batching.

import { Pull, Push } from 'zeromq';
import { FORMATS, ROW_BYTES } from './formats.js';
import { measureSamples, type SocketParams, sendingTime } from './two-processes.js';

const { encode, decode } = FORMATS.binary;

export const measure = measureSamples<SocketParams & { characters: number }>({
  async receive(_params, tally) {
    const socket = new Pull();
    await socket.bind('tcp://127.0.0.1:*');
    const read = async () => {
      for await (const [message] of socket) {
        if (message.length === 0) socket.close();
        else decode(message, 0, message.length, 1, tally);
      }
    };
    return { port: Number(new URL(socket.lastEndpoint as string).port), ended: read() };
  },

  async send(params, port, sampleOf) {
    const socket = new Push();
    socket.connect(`tcp://127.0.0.1:${port}`);
    let sent = 0;
    const next = () => sampleOf(sent++);
    for (const isOver = sendingTime(params); sent % 256 !== 0 || !isOver();) {
      const message = Buffer.allocUnsafe(ROW_BYTES + params.characters);
      encode(message, 0, 1, next);
      await socket.send(message);
    }
    await socket.send(Buffer.alloc(0));
    socket.close();
    return sent;
  },
});
