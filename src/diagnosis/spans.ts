import type { Reading } from '../index.js';
import { gainOf } from './figures.js';

/** Shares of the time. */
export interface Usage {
  readonly cpu: number;
  /** It could have run, and had no core. */
  readonly starved: number;
}

/** One worker between two readings. */
export interface Span {
  /** It was started in between, so its times begin at 0. */
  readonly isNewLife: boolean;
  /** 0 if nothing is known of it. */
  readonly sampledSeconds: number;
  /** By the id of each system thread that was there both times. */
  readonly usage: ReadonlyMap<number, Usage>;
}

export function spansBetween(before: Reading, after: Reading): Span[] {
  return after.workers.map(({ process: last }, worker) => {
    const first = before.workers[worker].process;
    if (first === null || last === null || first.startedAtMs !== last.startedAtMs)
      return { isNewLife: true, sampledSeconds: last?.sampledSeconds ?? 0, usage: new Map() };
    const earlier = new Map(first.systemThreads.map((thread) => [thread.id, thread]));
    const usage = new Map<number, Usage>();
    for (const thread of last.systemThreads.filter(({ id }) => earlier.has(id))) {
      const gain = gainOf(earlier.get(thread.id) ?? null, thread, (last.atMs - first.atMs) / 1000);
      usage.set(thread.id, { cpu: gain.cpuSeconds, starved: gain.starvedSeconds });
    }
    return { isNewLife: false, sampledSeconds: last.sampledSeconds - first.sampledSeconds, usage };
  });
}
