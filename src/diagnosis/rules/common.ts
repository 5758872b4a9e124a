// The terms that the rules share.

import { amount } from '../../base/amounts.js';
import type { Activity, ComponentActivity, TaskActivity } from '../activity.js';
import type { MachineActivity } from '../cpu.js';

/** A share of the time that is as good as all of it. */
export const ALWAYS = 0.85;
/** Less than this of a core cannot be put to use. */
export const IDLE_CORES = 0.5;
/** Moving a tuple to another thread costs about as much as a call of this length. */
const WORTH_MOVING_MS = 0.001;

export const boltsOf = ({ components }: Activity) => components.filter(({ kind }) => kind === 'bolt');
export const spoutsOf = ({ components }: Activity) => components.filter(({ kind }) => kind === 'spout');
export const inputsOf = ({ edges }: Activity, { id }: ComponentActivity) => edges.filter(({ to }) => to === id);

export function componentNamed({ components }: Activity, id: string): ComponentActivity {
  return components.find((component) => component.id === id) as ComponentActivity;
}

/** Every bolt that its tuples can lead to. */
export function downstreamOf(activity: Activity, { id }: ComponentActivity): ComponentActivity[] {
  const reached = new Set([id]);
  for (const each of reached) for (const { from, to } of activity.edges) if (from === each) reached.add(to);
  return boltsOf(activity).filter((bolt) => reached.has(bolt.id));
}

export function machineOf({ machines }: Activity, { worker }: TaskActivity): MachineActivity {
  return machines.find(({ workers }) => workers.includes(worker)) as MachineActivity;
}

export const isSaturated = ({ threads }: Activity, task: TaskActivity) => threads[task.thread].work >= ALWAYS;

/** Its thread has no time left, and spends much of it on this task's tuples. */
export function isShortOfCpu(activity: Activity, task: TaskActivity): boolean {
  const callMs = (task.load * 1000) / task.rates.executed;
  return isSaturated(activity, task) && task.load >= 0.3 && task.rates.executed > 0 && callMs >= WORTH_MOVING_MS;
}

/** Tuples queue for it while it has as many calls in flight as it may. */
export function isShortOfCalls({ shares, limit, rates }: TaskActivity): boolean {
  return shares.open >= limit * 0.8 && shares.backlogged >= 0.5 && rates.acked + rates.failed > 0;
}

export const quoted = (name: string): string => JSON.stringify(name);

export const taskName = (component: ComponentActivity, task: TaskActivity): string =>
  component.tasks.length === 1 ? quoted(component.id) : `Task ${task.index} of ${quoted(component.id)}`;

export const idleCores = ({ spareCores, cores }: MachineActivity): string =>
  `${spareCores.toFixed(1)} of ${amount(cores)} cores are idle`;

/** The share of the possible throughput that is lost if the idle cores could do what is done on `usedCores`. */
export const lostShare = ({ spareCores }: MachineActivity, usedCores: number): number =>
  spareCores / (spareCores + usedCores);
