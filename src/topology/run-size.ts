// How large a run may be. Past these it would fill the memory before it had started.

import { invalidOption } from '../base/option-rules.js';

const MAX_TASKS = 65_536;
/** Every two have a link, so memory and sockets grow with the square of this. */
const MAX_THREADS_IN_ALL = 1024;

export function checkTasksInAll(counts: readonly number[]): void {
  const tasks = counts.reduce((sum, count) => sum + count, 0);
  if (tasks <= MAX_TASKS) return;
  throw invalidOption(
    `The run would have ${tasks} tasks, and the limit is ${MAX_TASKS}. Lower the parallelism of its components`,
  );
}

export function checkThreadsInAll(threads: number): void {
  if (threads <= MAX_THREADS_IN_ALL) return;
  throw invalidOption(
    `The run would have ${threads} threads in all its workers, and the limit is ${MAX_THREADS_IN_ALL}. Lower the option threads`,
  );
}
