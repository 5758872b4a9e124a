// Trees are kept by spout tasks and by executors' relays. Each such owner has a number from 1, the same in every epoch.

import type { Plan } from '../topology/plan.js';

export const spoutOwner = (taskId: number): number => taskId * 2;
export const relayOwner = (executor: number): number => executor * 2 + 1;
export const isRelayOwner = (owner: number): boolean => owner % 2 === 1;

/** The relays of an executor that has gone can still be open. Another keeps them, until its seat is taken again. */
export function keeperOfRelays({ staffed }: Plan, executor: number): number {
  return staffed.includes(executor) ? executor : staffed[0];
}

/** By owner. */
export function executorsOfOwners(plan: Plan): Int32Array {
  const executors = new Int32Array(2 * Math.max(plan.tasks.length + 1, plan.executors.length));
  for (const { id, executor } of plan.tasks) executors[spoutOwner(id)] = executor;
  for (const executor of plan.executors.keys()) executors[relayOwner(executor)] = keeperOfRelays(plan, executor);
  return executors;
}
