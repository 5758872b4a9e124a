// Fresh buffers from one thread to another, by postMessage with a transfer list.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { onThread } from '../shared/on-thread.js';
import { HANDLED, isStopped, newProgress, type Progress, rateOfThreads } from '../shared/progress.js';
import { checkPayload, type PayloadParams, payloadMaker, peakMebibytes } from './payloads.js';

export interface TransferParams extends PayloadParams {
  /** Buffers under way. */
  readonly window: number;
}

interface End {
  readonly params: TransferParams;
  readonly port: MessagePort;
  readonly progress: Progress;
}

export function send({ params, port, progress }: End): number {
  const next = payloadMaker(params, (byteLength) => new Uint8Array(byteLength));
  let sent = 0;
  while (!isStopped(progress)) {
    Atomics.wait(progress, HANDLED, sent - params.window);
    const payload = next();
    port.postMessage(payload, [payload.buffer as ArrayBuffer]);
    sent++;
  }
  port.close();
  return sent;
}

export async function receive({ params, port, progress }: End): Promise<void> {
  port.on('message', (payload) => {
    checkPayload(payload, params);
    Atomics.add(progress, HANDLED, 1);
    Atomics.notify(progress, HANDLED);
  });
  await once(port, 'close');
}

export async function measure(params: TransferParams) {
  const { port1, port2 } = new MessageChannel();
  const progress = newProgress();
  const end = (port: MessagePort) => ({ params, port, progress });
  const threads = Promise.all([onThread(send, end(port1), [port1]), onThread(receive, end(port2), [port2])]);
  const [rate, [sent]] = await Promise.all([rateOfThreads(params, [progress]), threads]);
  assert.equal(progress[HANDLED], sent, 'Not every payload arrived');
  return { rate, 'peak memory': peakMebibytes() };
}
