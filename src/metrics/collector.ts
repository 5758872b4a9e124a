import type { Graph } from '../topology/graph.js';
import { isKept, type TaskPlan } from '../topology/plan.js';
import type { Board, TaskCell } from './board.js';
import { LATENCY_BUCKETS, type Latencies } from './latency.js';
import { lifeKey, type Series, seriesKey } from './series.js';

export interface ComponentMetrics {
  readonly emitted: number;
  readonly executed: number;
  readonly acked: number;
  readonly failed: number;
}

export interface UserMetric {
  readonly component: string;
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

export interface Metrics {
  readonly components: Readonly<Record<string, ComponentMetrics>>;
  /** For each spout and input: how long its trees took from emit to ack. See `percentileMs`. */
  readonly latencies: Readonly<Record<string, Latencies>>;
  /** Each summed over the tasks of its component. */
  readonly counters: readonly UserMetric[];
  /** One for each task. */
  readonly gauges: readonly (UserMetric & { readonly taskIndex: number })[];
}

/** Reads a run's figures from shared memory, so it costs the executors nothing and works when one is stuck. */
export class Collector {
  /** By `lifeKey`. Those of tasks that a rebalance has opened are not shown until it is done. */
  private readonly series = new Map<string, Series>();
  /** What the earlier lives of each component's tasks have counted. */
  private readonly past = new Map<string, UserMetric>();

  constructor(
    private readonly graph: Graph,
    private board: Board,
  ) {}

  add(series: Series): void {
    const replaced = this.series.get(lifeKey(series));
    if (replaced) this.count(replaced, this.past);
    this.series.set(lifeKey(series), series);
  }

  /** A rebalance is over, and this is the board from now on. */
  adopt(board: Board): void {
    this.board = board;
    for (const [key, series] of this.series) {
      if (isKept(board.plan, series.task)) continue;
      this.count(series, this.past);
      this.series.delete(key);
    }
  }

  read(): Metrics {
    const { graph, board } = this;
    // Tasks that have been removed still count.
    const tasksOf = graph.components.map((): TaskPlan[] => []);
    for (const task of board.plan.tasks) tasksOf[task.component].push(task);
    const components = graph.components.map(({ id, index }) => {
      const total = (cell: keyof typeof TaskCell) =>
        tasksOf[index].reduce((sum, task) => sum + board.ofTask(task.id, cell), 0);
      return [
        id,
        { emitted: total('emitted'), executed: total('executed'), acked: total('acked'), failed: total('failed') },
      ];
    });
    const spouts = graph.components.filter(({ kind }) => kind === 'spout');
    const shown = [...this.series.values()].filter(({ task }) => isKept(board.plan, task));
    const counters = new Map(this.past);
    for (const series of shown) this.count(series, counters);
    return {
      components: Object.fromEntries(components),
      latencies: Object.fromEntries(spouts.map(({ id, index }) => [id, this.latenciesOf(tasksOf[index])])),
      counters: [...counters.values()],
      gauges: shown
        .filter(({ kind }) => kind === 'gauge')
        .map((gauge) => ({ ...this.describe(gauge), taskIndex: gauge.task.index })),
    };
  }

  private latenciesOf(tasks: readonly TaskPlan[]): Latencies {
    const parts = tasks.map(({ id }) => this.board.latenciesOf(id));
    return Array.from({ length: LATENCY_BUCKETS }, (_, bucket) => parts.reduce((sum, part) => sum + part[bucket], 0));
  }

  /** Adds a counter to its component's total. */
  private count(series: Series, totals: Map<string, UserMetric>): void {
    if (series.kind !== 'counter') return;
    const key = `${series.task.component}${seriesKey(series.name, series.labels)}`;
    totals.set(key, this.describe(series, totals.get(key)?.value));
  }

  private describe({ task, name, labels, cell }: Series, before = 0): UserMetric {
    return { component: this.graph.components[task.component].id, name, labels, value: before + cell[0] };
  }
}
