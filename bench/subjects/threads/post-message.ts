// Samples from one thread to another over a MessageChannel.

import { once } from 'node:events';
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { onThread } from '../shared/on-thread.js';
import { HANDLED, isStopped, newProgress, type Progress, rateOfThreads } from '../shared/progress.js';
import { assertAllArrived, type Sample, sampleMaker, Tally, type Totals, type Workload } from '../shared/samples.js';
import type { Timing } from '../shared/steady-rate.js';

export interface PostMessageParams extends Workload, Timing {
  readonly inArrays?: boolean;
  /** The receiver takes what has queued up without an event for each. That is faster in some runs, and slower in others. */
  readonly drains?: boolean;
  /** Tuples under way. Without a limit the port's queue grows for ever, which slows both ends. */
  readonly window: number;
}

interface End {
  readonly params: PostMessageParams;
  readonly port: MessagePort;
  readonly progress: Progress;
}

/** The length of an array, and how often either end looks at the flow control. */
const STEP = 256;

export function send({ params, port, progress }: End): number {
  const sampleOf = sampleMaker(params);
  let sent = 0;
  while (!isStopped(progress)) {
    const handled = Atomics.load(progress, HANDLED);
    if (sent - handled >= params.window) {
      Atomics.wait(progress, HANDLED, handled);
      continue;
    }
    const samples: Sample[] = [];
    while (samples.length < STEP) samples.push(sampleOf(sent++));
    if (params.inArrays) port.postMessage(samples);
    else for (const sample of samples) port.postMessage(sample);
  }
  port.close();
  return sent;
}

export async function receive({ params, port, progress }: End): Promise<Totals> {
  const tally = new Tally(params);
  function handle(message: Sample | Sample[]): void {
    if (Array.isArray(message)) for (const sample of message) tally.add(sample);
    else tally.add(message);
    if (tally.count % STEP !== 0) return;
    Atomics.store(progress, HANDLED, tally.count);
    Atomics.notify(progress, HANDLED);
  }
  port.on('message', (first) => {
    handle(first);
    if (!params.drains) return;
    for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) handle(next.message);
  });
  await once(port, 'close');
  return tally;
}

export async function measure(params: PostMessageParams) {
  const { port1, port2 } = new MessageChannel();
  const progress = newProgress();
  const [rate, sent, received] = await Promise.all([
    rateOfThreads(params, [progress]),
    onThread(send, { params, port: port1, progress }, [port1]),
    onThread(receive, { params, port: port2, progress }, [port2]),
  ]);
  assertAllArrived(params, sent, [received]);
  return { rate };
}
