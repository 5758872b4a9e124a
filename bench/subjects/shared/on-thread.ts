import { once } from 'node:events';
import { type MessagePort, Worker } from 'node:worker_threads';

/** Calls a function that the running subject exports, on a thread of its own. */
export async function onThread<Argument, Answer>(
  exported: (argument: Argument) => Answer,
  argument: Argument,
  transferList: MessagePort[] = [],
): Promise<Awaited<Answer>> {
  const [, trial, ...argv] = process.argv;
  const thread = new Worker(trial, { argv, workerData: { name: exported.name, argument }, transferList });
  const [answer] = await once(thread, 'message');
  return answer;
}
