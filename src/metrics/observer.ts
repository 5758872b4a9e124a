import type { Clock } from '../base/clock.js';
import { invalidOption } from '../base/option-rules.js';
import { preview } from '../base/preview.js';
import type { Settings } from '../base/settings.js';
import type { ComponentNode, Edge, Graph } from '../topology/graph.js';
import { type Plan, type TaskPlan, tasksOn } from '../topology/plan.js';
import { type Board, TASK_TOTALS } from './board.js';
import type { Collector } from './collector.js';
import { tuplesOn } from './edge-counts.js';
import { Lookout, type Sighting } from './lookout.js';
import type * as Read from './reading.js';
import { type ErrorNote, errorNote, withError } from './recent-errors.js';
import { TimeSheet } from './time-sheet.js';

/** What tasks tell the observer. */
export type Remark =
  | { readonly type: 'error'; readonly note: ErrorNote }
  | { readonly type: 'keys'; readonly task: number; readonly keys: readonly Read.HotKey[] };

/** Asks the run's other processes. Those that do not answer are left out. */
export type LookAbroad = () => Promise<Sighting[]> | undefined;

interface Observed {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly board: Board;
  readonly settings: Settings;
}

/** A task that has told of no keys for this long has had next to no tuples. */
const KEYS_LAST_MS = 10_000;

/** The coordinator's side of `app.observe`: puts the board, the tasks' remarks and every process's sighting together. */
export class Observer {
  private lookout = lookoutOf(this.run);
  private readonly sightings = new Map<number, Sighting>();
  private readonly keys = new Map<number, { readonly atMs: number; readonly keys: readonly Read.HotKey[] }>();
  private readonly deaths = new Map<number, number>();
  private readonly edgeTuples: number[] = [];
  private errors: readonly Read.RecentError[] = [];

  constructor(
    private run: Observed,
    private readonly collector: Collector,
    private readonly clock: Clock,
  ) {}

  /** A rebalance is over. Sampled times start again. */
  adopt(run: Observed): void {
    this.collector.adopt(run.board);
    if (run === this.run) return;
    this.lookout.close();
    this.run = run;
    this.lookout = lookoutOf(run);
    this.sightings.clear();
    this.keys.clear();
  }

  hear(remark: Remark): void {
    const { graph, plan } = this.run;
    if (remark.type === 'keys') {
      this.keys.set(remark.task, { atMs: this.clock.now(), keys: remark.keys });
      return;
    }
    const task = plan.tasks.at(remark.note.task - 1);
    // It was opened for a rebalance that has not happened.
    if (task === undefined) return;
    const component = graph.components[task.component].id;
    this.errors = withError(this.errors, { ...remark.note, component, atMs: this.clock.wallMs() });
  }

  noteDeath(executor: number, { message, cause, task }: { message: string; cause?: unknown; task?: number }): void {
    this.deaths.set(executor, (this.deaths.get(executor) ?? 0) + 1);
    const blamed = task ?? tasksOn(this.run.plan, executor)[0]?.id;
    if (blamed === undefined) return;
    this.hear({ type: 'error', note: errorNote(blamed, { kind: 'death', message, place: null, cause }) });
  }

  async observe(stacksOf: readonly number[], lookAbroad: LookAbroad): Promise<Omit<Read.Reading, 'state'>> {
    const { graph, plan, board, settings } = this.run;
    if (!Array.isArray(stacksOf) || !stacksOf.every((id) => Number.isInteger(id) && plan.tasks[id - 1]))
      throw invalidOption(`stacksOf must list task ids from 1 to ${plan.tasks.length}, not ${preview(stacksOf)}`);
    const [own, abroad = []] = await Promise.all([this.lookout.look(stacksOf), lookAbroad()]);
    if (plan !== this.run.plan) return this.observe(stacksOf, lookAbroad);
    const fresh = [own, ...abroad].filter(({ epoch }) => epoch === plan.epoch);
    for (const sighting of fresh) this.sightings.set(sighting.worker, sighting);
    const { counters, gauges, latencies } = this.collector.read();
    const { threads, workers, peers, messageTimeoutMs, transport } = settings;
    const sheets = Array.from(
      { length: peers?.length ?? workers + 1 },
      (_, worker) => new TimeSheet(plan, this.sightings.get(worker)?.sheetCells),
    );
    return {
      name: graph.name,
      epoch: plan.epoch,
      peer: peers === null ? null : 0,
      atMs: this.clock.now(),
      settings: { threads, workers, messageTimeoutMs, flushIntervalMs: transport.flushIntervalMs },
      components: graph.components.map((node) => ({
        ...this.factsOf(node),
        tasks: plan.components[node.index].tasks.map((task) => this.readTask(task, sheets)),
        latencies: node.kind === 'spout' ? latencies[node.id] : null,
      })),
      edges: graph.edges.map((edge) => ({ ...factsOfEdge(edge), tuples: this.tuplesOn(edge) })),
      threads: plan.staffed.map((executor) => ({
        worker: plan.executors[executor].worker,
        onHost: plan.executors[executor].onHost,
        systemThread: board.ofExecutor(executor, 'systemThread'),
        cycles: board.ofExecutor(executor, 'cycles'),
        deaths: this.deaths.get(executor) ?? 0,
        ...sheets[plan.executors[executor].worker].ofExecutor(executor),
      })),
      workers: sheets.map((_, index) => ({
        index,
        isUp: fresh.some(({ worker }) => worker === index),
        process: this.sightings.get(index)?.process ?? null,
      })),
      stacks: Object.assign({}, ...fresh.map(({ stacks }) => stacks)),
      errors: this.errors,
      counters,
      gauges,
    };
  }

  close(): void {
    this.lookout.close();
  }

  /** A count that is the difference of two cells comes out low if its sender writes between the two loads. */
  private tuplesOn(edge: Edge): number {
    const { plan, board } = this.run;
    this.edgeTuples[edge.id] = Math.max(this.edgeTuples[edge.id] ?? 0, tuplesOn(edge, plan, board));
    return this.edgeTuples[edge.id];
  }

  private factsOf(node: ComponentNode): Read.ComponentFacts {
    const { id, kind, port, isolated, fixedParallelism } = node;
    const maxSpoutPending = kind === 'spout' ? (node.maxSpoutPending ?? this.run.settings.maxSpoutPending) : null;
    const batch = kind === 'bolt' ? node.batch : null;
    return { id, kind, port: port?.kind ?? null, isolated, fixedParallelism, maxSpoutPending, batch };
  }

  private readTask({ id, index, component, executor }: TaskPlan, sheets: readonly TimeSheet[]): Read.TaskReading {
    const { graph, plan, board } = this.run;
    const node = graph.components[component];
    const { worker } = plan.executors[executor];
    const told = this.keys.get(id);
    return {
      id,
      index,
      thread: plan.staffed.indexOf(executor),
      worker,
      queued: board.ofTask(id, 'queued'),
      open: board.ofTask(id, 'open'),
      limit: node.kind === 'bolt' ? node.concurrency : board.ofTask(id, 'limit'),
      hotKeys: told && this.clock.now() - told.atMs < KEYS_LAST_MS ? told.keys : [],
      totals: Object.fromEntries(
        TASK_TOTALS.map((cell) => [cell, board.ofTask(id, cell)]),
      ) as unknown as Read.TaskTotals,
      seconds: sheets[worker].ofTask(id),
    };
  }
}

function lookoutOf({ board, settings }: Observed): Lookout {
  return new Lookout(board, settings.workers, settings.cores);
}

function factsOfEdge({ stream, to, grouping }: Edge): Read.EdgeFacts {
  const fields = 'fields' in grouping ? grouping.fields.map((index) => stream.schema[index].name) : [];
  return { from: stream.component.id, stream: stream.name, to: to.id, grouping: grouping.kind, fields };
}
