import type { Settings } from '../base/settings.js';
import type { Run } from '../task/runtime.js';
import { describeGraph, type GraphDescription } from '../topology/describe.js';
import type { Plan } from '../topology/plan.js';

/** A run as plain data: all that it takes to start its threads, without importing its module. */
export interface Charter {
  readonly module: string;
  readonly description: GraphDescription;
  readonly plan: Plan;
  readonly settings: Settings;
  readonly logs: boolean;
  readonly takesFailures: boolean;
}

export function charterOf({ graph, plan, settings, logs, takesFailures }: Run): Charter {
  return { module: graph.module, description: describeGraph(graph), plan, settings, logs, takesFailures };
}

/** The flags of this process that also suit one that runs a file of ours. Undefined if that is all of them. */
export function inheritedFlags(): string[] | undefined {
  const at = process.execArgv.findIndex((flag) => flag.startsWith('--input-type'));
  return at < 0 ? undefined : process.execArgv.toSpliced(at, process.execArgv[at].includes('=') ? 1 : 2);
}
