// The threads that a run's settings provide.

import type { Settings } from '../base/settings.js';
import { type ExecutorPlan, HOST_PROCESS } from './plan.js';

/** Thread n is in worker n modulo their number, so dealing round the threads deals round the workers first. */
export class Layout {
  readonly workers: number;
  /** They have the numbers from 0. The threads of isolated tasks come after them. */
  readonly sharedThreads: number;
  /** With `threads: 0` it is the one shared thread. */
  readonly hostThread: number;

  constructor(private readonly settings: Pick<Settings, 'threads' | 'workers' | 'peers'>) {
    this.workers = Math.max(1, settings.workers, settings.peers?.length ?? 0);
    this.sharedThreads = this.workers * Math.max(1, settings.threads);
    this.hostThread = settings.threads === 0 ? 0 : Infinity;
  }

  executorOf(thread: number): ExecutorPlan {
    const onHost = thread === this.hostThread;
    const worker = onHost ? this.settings.workers : thread % this.workers;
    return { worker, process: this.processOf(worker), onHost };
  }

  processOf(worker: number): number {
    return this.settings.peers === null && worker === this.settings.workers ? HOST_PROCESS : worker;
  }
}
