import type { Fault } from '../ack/fault.js';
import { taskLabel } from '../topology/task-label.js';
import type { Run } from './runtime.js';

/** Says where a tree was when its time ran out, and how to give it longer. `keeper` is as in a `park` notice, or 0. */
export function timeoutFault({ graph, plan, settings }: Run, keeper: number): Fault {
  const late = `not complete within messageTimeoutMs (${settings.messageTimeoutMs})`;
  if (keeper === 0) {
    const message = `${late}: it was still queued, or in a call that blocked. Raise messageTimeoutMs, or the parallelism of the slowest bolt`;
    return { kind: 'timeout', component: null, message, place: null };
  }
  const task = plan.tasks[Math.abs(keeper) - 1];
  const label = taskLabel(graph, task);
  const message =
    keeper > 0
      ? `${late}: ${label} still held it. Ack it sooner, or give it longer: call touch() on it, set that bolt's tickMs, or raise messageTimeoutMs`
      : `${late}: ${label} was still at work on it. If that is expected, raise messageTimeoutMs, or hold() the input and touch() it`;
  return { kind: 'timeout', component: graph.components[task.component].id, message, place: null };
}
