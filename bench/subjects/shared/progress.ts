// How the threads of a peer, which has no metrics of its own, are watched and stopped.

import { steadyRate, type Timing } from './steady-rate.js';

/** A count of tuples handled, and a flag that asks to stop. It can be given to a thread. */
export type Progress = Int32Array;

export const HANDLED = 0;
/** On a cache line of its own. */
const STOPPED = 32;

export function newProgress(): Progress {
  return new Int32Array(new SharedArrayBuffer(256));
}

export function isStopped(progress: Progress): boolean {
  return Atomics.load(progress, STOPPED) === 1;
}

/** Measures the threads' rate between them, and asks them to stop. */
export async function rateOfThreads(timing: Timing, threads: readonly Progress[]): Promise<number> {
  const rate = await steadyRate(timing, () => threads.reduce((sum, one) => sum + Atomics.load(one, HANDLED), 0));
  for (const progress of threads) Atomics.store(progress, STOPPED, 1);
  return rate;
}
