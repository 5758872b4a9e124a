// Where each task runs. Plain data, so it crosses threads.
//
// Each rebalance makes the plan of a new epoch. Task ids and executor indexes keep their meaning from one to the next,
// so a later plan also lists the tasks that have been removed, and the executors that have gone.

/** Keys hash into this many groups, and the plan deals the groups to tasks. It bounds a component's tasks too. */
export const KEY_GROUP_BITS = 12;
export const KEY_GROUPS = 1 << KEY_GROUP_BITS;

/** The executor of a task that has been removed. */
export const NOWHERE = -1;
/** The process that called `start`, unless it is a peer. Above every worker's number, however many there come to be. */
export const HOST_PROCESS = 2 ** 16;

export interface TaskPlan {
  /** From 1. */
  readonly id: number;
  /** An index into `Graph.components`. */
  readonly component: number;
  /** Its index among the tasks of its component. */
  readonly index: number;
  /** An index into `Plan.executors`, or NOWHERE. */
  readonly executor: number;
  /** The epoch in which it was last added, replaced or removed. */
  readonly since: number;
}

export interface ExecutorPlan {
  /** As users see it. The host of worker processes is none of them, and has the number after theirs. */
  readonly worker: number;
  /** That worker's number, or HOST_PROCESS. */
  readonly process: number;
  /** It runs on the thread that called `start`. */
  readonly onHost: boolean;
}

export interface ComponentPlan {
  /** By index, without those that have been removed. */
  readonly tasks: readonly TaskPlan[];
  /** The task index of each key group, for a bolt with a `fieldsGrouping` input. */
  readonly keyGroups: Uint16Array | null;
}

export interface Plan {
  readonly epoch: number;
  readonly executors: readonly ExecutorPlan[];
  /** The indexes of the executors that run, in order. Each has at least one task. */
  readonly staffed: readonly number[];
  /** By `id - 1`. */
  readonly tasks: readonly TaskPlan[];
  /** In the order of `Graph.components`. */
  readonly components: readonly ComponentPlan[];
  /** How many the graph has. */
  readonly edges: number;
}

export function tasksOn(plan: Plan, executor: number): TaskPlan[] {
  return plan.tasks.filter((task) => task.executor === executor);
}

/** The executors of one process. */
export function staffOf(plan: Plan, process: number): number[] {
  return plan.staffed.filter((executor) => plan.executors[executor].process === process);
}

/** Whether that life of a task is the one that the plan has. */
export function isKept(plan: Plan, { id, since }: Pick<TaskPlan, 'id' | 'since'>): boolean {
  return plan.tasks[id - 1]?.since === since;
}

/** Names a task in every plan, as its id does not: a rebalance that is undone takes back the ids that it gave out. */
export type Position = Pick<TaskPlan, 'component' | 'index'>;

/** Of an `emitDirect`'s target that has been checked. Null for any other emit. */
export function positionOf(plan: Plan, taskId: unknown): Position | null {
  return taskId === undefined ? null : plan.tasks[(taskId as number) - 1];
}

/** The task in this position or, if there is none, the one that takes over what it left. */
export function heirOf(plan: Plan, { component, index }: Position): TaskPlan {
  const { tasks } = plan.components[component];
  return tasks[index % tasks.length];
}
