import type { Settings } from '../base/settings.js';
import type { Board } from '../metrics/board.js';
import type { Run } from '../task/runtime.js';
import { describeGraph, type GraphDescription } from '../topology/describe.js';
import type { Plan } from '../topology/plan.js';

const LOAD_MS = 120_000;

/** A run as plain data: all that it takes to start its threads, without importing its module. */
export interface Charter {
  readonly module: string;
  readonly description: GraphDescription;
  readonly plan: Plan;
  readonly settings: Settings;
  readonly logs: boolean;
  readonly takesFailures: boolean;
}

/** One epoch in one process. */
export interface Chartered {
  readonly charter: Charter;
  readonly board: Board;
}

export function charterOf({ graph, plan, settings, logs, takesFailures }: Run): Charter {
  return { module: graph.module, description: describeGraph(graph), plan, settings, logs, takesFailures };
}

/** Threads that share a core all load at once, and each takes that much longer. */
export function loadTimeoutMsOf({ plan, settings }: Charter): number {
  return settings.loadTimeoutMs ?? Math.ceil(LOAD_MS * Math.max(1, plan.staffed.length / settings.cores));
}
