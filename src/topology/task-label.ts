import type { TaskPlan } from './plan.js';
import { nameOf } from './refusal.js';

/** A graph, or its description. */
interface Named {
  readonly components: readonly Parameters<typeof nameOf>[0][];
}

/** A task as messages name it, such as `bolt "count" (task 4)`. */
export function taskLabel(graph: Named, task: TaskPlan): string {
  return `${nameOf(graph.components[task.component])} (task ${task.id})`;
}

const MOST_LISTED = 12;

export function listTasks(graph: Named, tasks: readonly TaskPlan[]): string {
  const labels = tasks.slice(0, MOST_LISTED).map((task) => taskLabel(graph, task));
  return labels.join(', ') + (tasks.length > MOST_LISTED ? ` and ${tasks.length - MOST_LISTED} more` : '');
}
