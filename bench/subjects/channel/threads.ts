// Samples from one thread to another over a Channel.

import { Channel, type ChannelHandle } from 'waterspout/channel';
import { onThread } from '../shared/on-thread.js';
import { HANDLED, isStopped, newProgress, type Progress, rateOfThreads } from '../shared/progress.js';
import { assertAllArrived, SAMPLE_FIELDS, sampleMaker, Tally, type Totals, type Workload } from '../shared/samples.js';
import type { Timing } from '../shared/steady-rate.js';
import { offerAll } from './offer-all.js';

export interface ChannelParams extends Workload, Timing {
  /** Reads with `for await`, and not with `forEach`. */
  readonly iterates?: boolean;
}

interface End {
  readonly params: ChannelParams;
  readonly handle: ChannelHandle<typeof SAMPLE_FIELDS>;
  readonly progress: Progress;
}

export function send({ params, handle, progress }: End): Promise<number> {
  return offerAll(Channel.open(handle).writer(), sampleMaker(params), () => isStopped(progress));
}

export async function receive({ params, handle, progress }: End): Promise<Totals> {
  const tally = new Tally(params);
  const reader = Channel.open(handle).reader();
  if (params.iterates) {
    for await (const sample of reader) {
      tally.add(sample);
      if (tally.count % 256 === 0) Atomics.store(progress, HANDLED, tally.count);
    }
  } else {
    await reader.forEach((sample, endOfBatch) => {
      tally.add(sample);
      if (endOfBatch) Atomics.store(progress, HANDLED, tally.count);
    });
  }
  return tally;
}

export async function measure(params: ChannelParams) {
  const end = { params, handle: new Channel(SAMPLE_FIELDS).handle, progress: newProgress() };
  const [rate, sent, received] = await Promise.all([
    rateOfThreads(params, [end.progress]),
    onThread(send, end),
    onThread(receive, end),
  ]);
  assertAllArrived(params, sent, [received]);
  return { rate };
}
