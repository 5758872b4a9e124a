// The async bolt's function, in Readable.prototype.map. It has a thread to itself, since it starves timers.

import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { onThread } from '../shared/on-thread.js';
import { HANDLED, isStopped, newProgress, type Progress, rateOfThreads } from '../shared/progress.js';
import { assertAllArrived, type Sample, sampleMaker, Tally } from '../shared/samples.js';
import type { AsyncBoltParams } from './async-bolt.js';

export async function work({ params, progress }: { params: AsyncBoltParams; progress: Progress }) {
  const { concurrency } = params;
  const sampleOf = sampleMaker(params);
  const tally = new Tally(params);
  let sent = 0;
  const source = new Readable({
    objectMode: true,
    highWaterMark: concurrency,
    read() {
      progress[HANDLED] = tally.count;
      if (isStopped(progress)) this.push(null);
      else for (let pushed = 0; pushed < concurrency; pushed++) this.push(sampleOf(sent++));
    },
  });
  const results = source.map(
    async (sample: Sample) => {
      tally.add(sample);
      return sample;
    },
    { concurrency },
  );
  await finished(results.resume());
  return { sent, tally };
}

export async function measure(params: AsyncBoltParams) {
  const progress = newProgress();
  const [rate, { sent, tally }] = await Promise.all([
    rateOfThreads(params, [progress]),
    onThread(work, { params, progress }),
  ]);
  assertAllArrived(params, sent, [tally]);
  return { rate };
}
