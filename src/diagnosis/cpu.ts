// How threads and machines were used between two readings.

import type { Reading, TaskTimes } from '../index.js';
import { sumOf } from './figures.js';
import type { Span, Usage } from './spans.js';

export interface ThreadActivity {
  readonly worker: number;
  readonly onHost: boolean;
  /** The share of the time in which it was at work, or blocked in a task. A spin that waits for work is not work. */
  readonly work: number;
  /** Of `work`, the part that was spent outside every task's calls. */
  readonly unclaimed: number;
  /** Above 1 if it waited for a core between its tasks' calls, so that they had to do with less than `work`. */
  readonly stretch: number;
  /** Of `work`, what took a core or wanted one. */
  readonly onCore: number;
  /** Its duty cycle went round. */
  readonly hasCycled: boolean;
}

/** A system thread. `thread` is its index in `threads` if it is an executor's, and otherwise null. */
export interface Contender extends Usage {
  readonly thread: number | null;
}

/** The workers that share cores. */
export interface MachineActivity {
  readonly workers: readonly number[];
  readonly cores: number;
  /** The cores that the run's own processes leave. Other programs are not counted. */
  readonly spareCores: number;
  readonly contenders: readonly Contender[];
}

export function threadsOf(
  before: Reading,
  after: Reading,
  spans: readonly Span[],
  tasks: readonly { readonly thread: number; readonly shares: TaskTimes }[],
): ThreadActivity[] {
  return after.threads.map((thread, index) => {
    const { worker, onHost, systemThread, cycles } = thread;
    const { usage, isNewLife, sampledSeconds } = spans[worker];
    const earlier = before.threads[index];
    const shareOf = (time: 'workingSeconds' | 'spinningSeconds') =>
      (thread[time] - (isNewLife ? 0 : earlier[time])) / (sampledSeconds || Infinity);
    const used = usage.get(systemThread);
    const working = shareOf('workingSeconds');
    const busy = sumOf(tasks, (task) => (task.thread === index ? task.shares.busy : 0));
    // CPU time also has what promises and timers do while the executor is parked.
    const active = Math.min(1, Math.max(busy, used ? used.cpu - shareOf('spinningSeconds') : working));
    const work = Math.max(active, Math.min(working, active + (used?.starved ?? 0)));
    const stretch = active > 0 ? work / active : 1;
    const onCore = used ? Math.min(work, used.cpu + used.starved) : work;
    const unclaimed = Math.max(0, active - busy) * stretch;
    return { worker, onHost, work, unclaimed, stretch, onCore, hasCycled: cycles !== earlier.cycles };
  });
}

export function machinesOf(
  reading: Reading,
  spans: readonly Span[],
  threads: readonly ThreadActivity[],
): MachineActivity[] {
  const names = reading.workers.map(({ index, process }) =>
    reading.peer === null ? '' : (process?.hostname ?? index),
  );
  return [...new Set(names)].map((name) => {
    const workers = [...names.keys()].filter((worker) => names[worker] === name);
    const cores = Math.max(...workers.map((worker) => reading.workers[worker].process?.cores ?? 0));
    const contenders = workers.flatMap((worker) =>
      [...spans[worker].usage].map(([id, usage]) => {
        const thread = reading.threads.findIndex((each) => each.worker === worker && each.systemThread === id);
        return { ...usage, thread: thread < 0 ? null : thread };
      }),
    );
    const used =
      sumOf(threads, ({ worker, onCore }) => (workers.includes(worker) ? onCore : 0)) +
      sumOf(contenders, ({ thread, cpu }) => (thread === null ? cpu : 0));
    return { workers, cores, spareCores: Math.max(0, cores - used), contenders };
  });
}
