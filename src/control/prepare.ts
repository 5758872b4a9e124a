import { resolveSettings } from '../base/options.js';
import { textLogger } from '../base/text-logger.js';
import { Board } from '../metrics/board.js';
import type { Run } from '../task/runtime.js';
import { graphOf } from '../topology/build-graph.js';
import type { Graph } from '../topology/graph.js';
import { makePlan } from '../topology/planner.js';
import type { Hooks } from './hooks.js';

/** Checks a topology and its options, and plans the run. Nothing has started yet. */
export function prepareRun(topology: unknown, options: unknown): { run: Run; hooks: Hooks } {
  return planRun(graphOf(topology), options);
}

export function planRun(graph: Graph, options: unknown): { run: Run; hooks: Hooks } {
  const hostWorks = graph.components.some((node) => node.port !== null);
  const { settings, logger, onFailure } = resolveSettings(graph.defaults, options, hostWorks);
  const plan = makePlan(graph, settings);
  const run = {
    graph,
    plan,
    settings,
    board: new Board(plan),
    logs: logger !== null,
    takesFailures: onFailure !== null,
  };
  return { run, hooks: { logger: logger ?? textLogger('warn'), onFailure } };
}

/** The same run, planned for the number of threads that its peers have agreed on. */
export function withThreads(run: Run, threads: number): Run {
  const settings = { ...run.settings, threads };
  const plan = makePlan(run.graph, settings);
  return { ...run, settings, plan, board: new Board(plan) };
}
