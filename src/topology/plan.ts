// Where each task runs. Plain data, so it crosses threads.

/** Keys hash into this many groups, and the plan deals the groups to tasks. It bounds a component's tasks too. */
export const KEY_GROUP_BITS = 12;
export const KEY_GROUPS = 1 << KEY_GROUP_BITS;

export interface TaskPlan {
  /** From 1. The tasks of a component have consecutive ids. */
  readonly id: number;
  /** An index into `Graph.components`. */
  readonly component: number;
  /** Its index among the tasks of its component. */
  readonly index: number;
  /** An index into `Plan.executors`. */
  readonly executor: number;
}

export interface ExecutorPlan {
  /** The host of worker processes is none of them, and has the number after theirs. */
  readonly worker: number;
  /** It runs on the thread that called `start`. */
  readonly onHost: boolean;
}

export interface ComponentPlan {
  readonly tasks: readonly TaskPlan[];
  /** The task index of each key group, for a bolt with a `fieldsGrouping` input. */
  readonly keyGroups: Uint16Array | null;
}

export interface Plan {
  readonly epoch: number;
  /** Each has at least one task. */
  readonly executors: readonly ExecutorPlan[];
  /** By `id - 1`. */
  readonly tasks: readonly TaskPlan[];
  /** In the order of `Graph.components`. */
  readonly components: readonly ComponentPlan[];
  /** How many the graph has. */
  readonly edges: number;
}
