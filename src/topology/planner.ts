// Places tasks on executors. The same graph and settings always give the same plan.

import type { Settings } from '../base/settings.js';
import type { ComponentNode, Graph } from './graph.js';
import { keyGroupsOf } from './key-groups.js';
import { Layout } from './layout.js';
import type { Plan, TaskPlan } from './plan.js';
import { checkThreadsInAll } from './run-size.js';
import { taskCounts } from './task-counts.js';

/** Throws INVALID_OPTION for a `parallelism` that the graph cannot take. */
export function makePlan(graph: Graph, settings: Settings): Plan {
  const layout = new Layout(settings);
  const counts = taskCounts(graph, settings.parallelism, () => layout.sharedThreads);
  const threadsByTask = placeTasks(graph, counts, layout);
  const usedThreads = [...new Set(threadsByTask.flat())].sort((one, other) => one - other);
  checkThreadsInAll(usedThreads.filter((thread) => thread !== Infinity).length);
  const executorOf = new Map(usedThreads.map((thread, executor) => [thread, executor]));
  let nextId = 1;
  const components = threadsByTask.map((threads, component) => ({
    tasks: threads.map((thread, index): TaskPlan => {
      return { id: nextId++, component, index, executor: executorOf.get(thread) as number, since: 0 };
    }),
    keyGroups: keyGroupsOf(graph.components[component], threads.length),
  }));
  return {
    epoch: 0,
    executors: usedThreads.map((thread) => layout.executorOf(thread)),
    staffed: [...usedThreads.keys()],
    tasks: components.flatMap((component) => component.tasks),
    components,
    edges: graph.edges.length,
  };
}

/** For each component, the thread of each task. */
export function placeTasks(graph: Graph, counts: readonly number[], { sharedThreads, hostThread }: Layout): number[][] {
  const placed = graph.components.map((): number[] => []);
  const deal = dealer(sharedThreads);
  let nextOwnThread = sharedThreads;

  function place(component: ComponentNode): number[] {
    const length = counts[component.index];
    if (component.port !== null) return [hostThread];
    if (component.isolated) return Array.from({ length }, () => nextOwnThread++);
    if (component.parallelism === 'auto' && length === sharedThreads)
      return Array.from({ length }, (_, index) => index);
    const senderThreads = sendersToFollow(component).flatMap((sender) => placed[sender.index]);
    return deal(length, new Set(senderThreads));
  }

  // Followers go last and upstream first, so that their senders have a place by then.
  const leaders = graph.components.filter((component) => sendersToFollow(component).length === 0);
  const followers = graph.stages.flat().filter((bolt) => sendersToFollow(bolt).length > 0);
  for (const component of [...leaders, ...followers]) placed[component.index] = place(component);
  return placed;
}

/** The senders whose threads a bolt would like to share. */
function sendersToFollow(component: ComponentNode): ComponentNode[] {
  if (component.kind === 'spout') return [];
  return component.inputs
    .filter((edge) => edge.grouping.kind === 'none')
    .map((edge) => edge.stream.component)
    .filter((sender) => sender !== component && !sender.isolated && sender.port === null);
}

/**
 * Deals a component's tasks round the threads, the preferred ones first, so that no thread has two more than another.
 * Each deal goes on where the last stopped, which puts neighbours in a chain on different threads.
 */
function dealer(threads: number): (tasks: number, preferred: ReadonlySet<number>) => number[] {
  let cursor = 0;
  return (tasks, preferred) => {
    const fromCursor = Array.from({ length: threads }, (_, step) => (cursor + step) % threads);
    const order = [...new Set([...preferred, ...fromCursor])];
    const inLastRound = tasks % threads;
    if (inLastRound > preferred.size) cursor = (order[inLastRound - 1] + 1) % threads;
    return Array.from({ length: tasks }, (_, index) => order[index % threads]);
  };
}
