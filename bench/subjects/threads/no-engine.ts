// Threads that each make and handle their own tuples, and exchange nothing: the most that the cores can give.

import { onThread } from '../shared/on-thread.js';
import { HANDLED, isStopped, newProgress, type Progress, rateOfThreads } from '../shared/progress.js';
import { assertAllArrived, sampleMaker, Tally, type Totals, type Workload } from '../shared/samples.js';
import type { Timing } from '../shared/steady-rate.js';

export interface NoEngineParams extends Workload, Timing {
  readonly threads: number;
}

export function work({ workload, progress }: { workload: Workload; progress: Progress }): Totals {
  const sampleOf = sampleMaker(workload);
  const tally = new Tally(workload);
  while (!isStopped(progress)) {
    tally.add(sampleOf(tally.count));
    progress[HANDLED] = tally.count;
  }
  return tally;
}

export async function measure(params: NoEngineParams) {
  const threads = Array.from({ length: params.threads }, newProgress);
  const working = Promise.all(threads.map((progress) => onThread(work, { workload: params, progress })));
  const rate = await rateOfThreads(params, threads);
  for (const totals of await working) assertAllArrived(params, totals.count, [totals]);
  return { rate };
}
