export interface PoolParams {
  readonly kind: 'piscina' | 'tinypool';
  readonly threads: number;
  readonly tasksPerThread: number;
  /** Whether a thread waits for its next task in `Atomics.wait`. */
  readonly atomics: boolean;
  readonly maxQueue?: number;
}

export interface Pool<Task, Result> {
  call(task: Task): Promise<Result>;
  close(): Promise<void>;
}

/** A pool that runs the default export of `module`. */
export async function openPool<Task, Result>(params: PoolParams, module: URL): Promise<Pool<Task, Result>> {
  const { kind, threads, tasksPerThread, atomics, maxQueue = Infinity } = params;
  const shared = {
    filename: module.href,
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: tasksPerThread,
    maxQueue,
  };
  const pool =
    kind === 'piscina'
      ? new (await import('piscina')).Piscina({
          ...shared,
          atomics: atomics ? 'sync' : 'disabled',
          recordTiming: false,
        })
      : new (await import('tinypool')).Tinypool({ ...shared, useAtomics: atomics });
  return { call: (task) => pool.run(task), close: () => pool.destroy() };
}
