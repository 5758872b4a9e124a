import { once } from 'node:events';
import { counted } from '../base/amounts.js';
import { WaterspoutError } from '../base/errors.js';
import { textLogger } from '../base/text-logger.js';
import { prepareRun } from '../control/prepare.js';
import type { Options, Topology } from '../index.js';
import type { Run } from '../task/runtime.js';
import { DEFAULT_STREAM } from '../topology/declaration.js';
import type { Edge } from '../topology/graph.js';
import type { Plan, TaskPlan } from '../topology/plan.js';
import { optionsOf, type RunFlags } from './flags.js';
import { loadRunnable } from './flux.js';
import { actAsModule } from './module-arguments.js';
import { mermaidOf } from './plan-mermaid.js';
import { waysOf } from './plan-ways.js';

/** Loads the module and plans its run. No task is opened. */
export async function showPlan(
  module: string,
  args: readonly string[],
  flags: RunFlags,
  asMermaid: boolean,
): Promise<string> {
  const { path, url } = actAsModule(module, args);
  const stalled = once(process, 'beforeExit').then(() => {
    throw new WaterspoutError('FAILED', `${path} awaits a promise that nothing is left to settle.`);
  });
  const loading = loadRunnable(url, flags, optionsOf(flags), textLogger(flags.logLevel));
  const { topology, options } = await Promise.race([loading, stalled]);
  // Every peer has the same plan.
  return describePlan(topology, options.peers ? { index: 0, ...options } : options, asMermaid);
}

/** Checks the topology and its options as `start` would, and says what would run. */
export function describePlan(topology: Topology, options: Options, asMermaid = false): string {
  const { run } = prepareRun(topology, options);
  const describeEdge = (edge: Edge) => [groupingOf(edge), waysOf(edge, run.plan).join(', ')];
  const describeThread = (executor: number) => placeOf(run.plan, executor);
  if (asMermaid) return mermaidOf(run, describeThread, describeEdge);
  return `${tablesOf(run, describeEdge)}\n\n${settingsOf(run)}`;
}

function settingsOf({ settings }: Run): string {
  const { workers, threads, messageTimeoutMs, maxSpoutPending } = settings;
  const { secret: _hidden, ...transport } = settings.transport;
  const shown = { workers, threads, messageTimeoutMs, maxSpoutPending, ...(workers > 0 && transport) };
  return Object.entries(shown)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');
}

function tablesOf({ graph, plan }: Run, describeEdge: (edge: Edge) => string[]): string {
  const threads = plan.executors.filter(({ onHost }) => !onHost);
  const workers = new Set(threads.map(({ worker }) => worker)).size;
  const where =
    threads.length === 0 ? 'the host' : `${counted(threads.length, 'thread')} in ${counted(workers, 'worker')}`;
  const taskRow = ({ id, component, index, executor }: TaskPlan) => {
    const node = graph.components[component];
    const kind = `${node.port?.kind ?? node.kind}${node.isolated ? ', isolated' : ''}`;
    return [String(id), node.id, String(index), kind, placeOf(plan, executor)];
  };
  const edgeRow = (edge: Edge) => [edge.stream.component.id, edge.to.id, ...describeEdge(edge)];
  return [
    `${oneLine(graph.name)}: ${counted(plan.tasks.length, 'task')} on ${where}`,
    table([['TASK', 'COMPONENT', 'INDEX', 'KIND', 'RUNS ON'], ...plan.tasks.map(taskRow)]),
    table([['FROM', 'TO', 'GROUPING', 'BY'], ...graph.edges.map(edgeRow)]),
  ].join('\n\n');
}

/** Threads have the numbers that metrics give them. */
function placeOf({ executors }: Plan, executor: number): string {
  const { worker, onHost } = executors[executor];
  return onHost ? 'host' : `worker ${worker}, thread ${executor}`;
}

function groupingOf({ grouping, stream }: Edge): string {
  const fields =
    'fields' in grouping ? `(${grouping.fields.map((index) => stream.schema[index].name).join(', ')})` : '';
  return `${grouping.kind}${fields}${stream.name === DEFAULT_STREAM ? '' : ` of ${stream.name}`}`;
}

function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

const oneLine = (text: string) => (/\p{Cc}/u.test(text) ? JSON.stringify(text) : text);
