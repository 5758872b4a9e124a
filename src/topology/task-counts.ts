// How many tasks each component gets in a run.

import { MAX_THREADS } from '../base/cores.js';
import { suggest } from '../base/nearest.js';
import { invalidOption } from '../base/option-rules.js';
import type { ComponentNode, Graph } from './graph.js';
import { KEY_GROUPS } from './plan.js';
import { invalid, nameOf } from './refusal.js';
import { checkTasksInAll } from './run-size.js';

/** In the order of `Graph.components`. 'auto' stands for what `autoTasks` gives. */
export function taskCounts(
  graph: Graph,
  parallelism: Readonly<Record<string, number>>,
  autoTasks: (component: ComponentNode) => number,
): number[] {
  const overrides = new Map(Object.entries(parallelism));
  checkIds(graph, overrides);
  const counts = graph.components.map((component) => {
    const declared = component.parallelism === 'auto' ? autoTasks(component) : component.parallelism;
    const override = overrides.get(component.id) ?? declared;
    if (override !== declared) checkOverride(component, declared, override);
    return override;
  });
  checkIsolated(graph, counts, overrides);
  checkTasksInAll(counts);
  return counts;
}

function checkIds(graph: Graph, overrides: ReadonlyMap<string, number>): void {
  const ids = new Set(graph.components.map((component) => component.id));
  for (const id of overrides.keys()) {
    if (ids.has(id)) continue;
    throw invalidOption(
      `The option parallelism names ${JSON.stringify(id)}, which is not a component. ${suggest(id, [...ids])}`,
    );
  }
}

function checkOverride(component: ComponentNode, declared: number, override: number): void {
  const asked = `The option parallelism asks for ${override} tasks of ${nameOf(component)}`;
  if (component.fixedParallelism) {
    throw invalidOption(`${asked}, which has fixedParallelism and must run as ${declared}. Leave it out of the option`);
  }
  if (override > KEY_GROUPS) throw invalidOption(`${asked}, and the limit is ${KEY_GROUPS}. Ask for fewer`);
}

function checkIsolated(graph: Graph, counts: readonly number[], overrides: ReadonlyMap<string, number>): void {
  const isolated = graph.components.filter((component) => component.isolated);
  const threads = isolated.reduce((sum, component) => sum + counts[component.index], 0);
  if (threads <= MAX_THREADS) return;
  const largest = isolated.reduce((most, component) =>
    counts[component.index] > counts[most.index] ? component : most,
  );
  throw (overrides.has(largest.id) ? invalidOption : invalid)(
    `Isolated tasks would take ${threads} threads, and the limit is ${MAX_THREADS}. ` +
      `Lower the parallelism of ${nameOf(largest)}, which has ${counts[largest.index]}`,
  );
}
