// Samples over node:net or node:tls, in batches of about 64 KiB that each begin with their length.

import { FORMATS, ROW_BYTES } from './formats.js';
import { receiveChunks, sendChunks } from './streams.js';
import { measureSamples, type SocketParams } from './two-processes.js';

export interface NetParams extends SocketParams {
  readonly characters: number;
  readonly format: keyof typeof FORMATS;
}

const BATCH_BYTES = 64 * 1024;
const LENGTH_BYTES = 4;

const samplesPerBatch = ({ characters }: NetParams) =>
  Math.floor((BATCH_BYTES - LENGTH_BYTES) / (ROW_BYTES + characters));

export const measure = measureSamples<NetParams>({
  receive(params, tally) {
    const { decode } = FORMATS[params.format];
    const count = samplesPerBatch(params);
    // Chunks are joined in one buffer that is used again, which costs less than Buffer.concat.
    const held = Buffer.allocUnsafeSlow(4 * BATCH_BYTES);
    let heldBytes = 0;
    return receiveChunks(params, (chunk) => {
      heldBytes += chunk.copy(held, heldBytes);
      let at = 0;
      while (at + LENGTH_BYTES <= heldBytes) {
        const end = at + held.readUInt32LE(at);
        if (end > heldBytes) break;
        decode(held, at + LENGTH_BYTES, end, count, tally);
        at = end;
      }
      if (at > 0) heldBytes = held.copy(held, 0, at, heldBytes);
    });
  },

  async send(params, port, sampleOf) {
    const { encode } = FORMATS[params.format];
    const count = samplesPerBatch(params);
    let sent = 0;
    const next = () => sampleOf(sent++);
    await sendChunks(params, port, (socket) => {
      const bytes = Buffer.allocUnsafe(BATCH_BYTES);
      const end = encode(bytes, LENGTH_BYTES, count, next);
      bytes.writeUInt32LE(end, 0);
      socket.write(bytes.subarray(0, end));
    });
    return sent;
  },
});
