// Places tasks on executors. The same graph and settings always give the same plan.

import type { Settings } from '../base/settings.js';
import type { ComponentNode, Graph } from './graph.js';
import { KEY_GROUPS, type Plan, type TaskPlan } from './plan.js';
import { taskCounts } from './task-counts.js';

/** Throws INVALID_OPTION for a `parallelism` that the graph cannot take. */
export function makePlan(graph: Graph, settings: Settings): Plan {
  const workers = Math.max(1, settings.workers, settings.peers?.length ?? 0);
  // Thread n is in worker n modulo their number, so dealing round the threads deals round the workers first.
  const sharedThreads = workers * Math.max(1, settings.threads);
  const hostThread = settings.threads === 0 ? 0 : Infinity;
  const counts = taskCounts(graph, settings.parallelism, sharedThreads);
  const threadsByTask = placeTasks(graph, counts, sharedThreads, hostThread);
  const usedThreads = [...new Set(threadsByTask.flat())].sort((one, other) => one - other);
  const executorOf = new Map(usedThreads.map((thread, executor) => [thread, executor]));
  let nextId = 1;
  const components = threadsByTask.map((threads, component) => ({
    tasks: threads.map(
      (thread, index): TaskPlan => ({ id: nextId++, component, index, executor: executorOf.get(thread) as number }),
    ),
    keyGroups: isKeyed(graph.components[component]) ? dealKeyGroups(threads.length) : null,
  }));
  return {
    epoch: 0,
    executors: usedThreads.map((thread) =>
      thread === hostThread ? { worker: settings.workers, onHost: true } : { worker: thread % workers, onHost: false },
    ),
    tasks: components.flatMap((component) => component.tasks),
    components,
    edges: graph.edges.length,
  };
}

/** For each component, the thread of each task. The threads of isolated tasks are numbered after the shared ones. */
function placeTasks(graph: Graph, counts: readonly number[], sharedThreads: number, hostThread: number): number[][] {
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

function isKeyed(component: ComponentNode): boolean {
  return component.kind === 'bolt' && component.inputs.some((edge) => edge.grouping.kind === 'fields');
}

/** It depends on the number of tasks alone, so a key has the same task index in every bolt of that size. */
function dealKeyGroups(tasks: number): Uint16Array {
  return new Uint16Array(KEY_GROUPS).map((_, group) => group % tasks);
}
