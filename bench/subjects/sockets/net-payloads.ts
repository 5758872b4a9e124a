// The same bytes through node:net, in whatever chunks they arrive. Like ours, each chunk is a Buffer of its own.

import assert from 'node:assert/strict';
import type { PayloadParams } from './payloads.js';
import { receiveChunks, sendChunks } from './streams.js';
import { rateOnceStarted, runSender } from './two-processes.js';

export async function measure(params: PayloadParams) {
  const payload = Buffer.alloc(params.payloadBytes, 1);
  if (params.port !== undefined) return sendChunks(params, params.port, (socket) => void socket.write(payload));
  let byteCount = 0;
  const receiving = await receiveChunks(params, (chunk) => {
    byteCount += chunk.length;
  });
  const [writes, rate] = await Promise.all([runSender(params, receiving), rateOnceStarted(params, () => byteCount)]);
  assert.equal(byteCount, writes * payload.length);
  return { rate };
}
