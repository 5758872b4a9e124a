import type { Graph } from '../topology/graph.js';
import type { Plan } from '../topology/plan.js';
import type { Board, TaskCell } from './board.js';
import { LATENCY_BUCKETS, type Latencies } from './latency.js';
import { type Series, seriesKey } from './series.js';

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
  /** A counter goes on from what its task's earlier lives counted. A gauge is replaced. */
  private readonly counters = new Map<string, Series[]>();
  private readonly gauges = new Map<string, Series>();

  constructor(
    private readonly graph: Graph,
    private readonly plan: Plan,
    private readonly board: Board,
  ) {}

  add(series: Series): void {
    const key = seriesKey(series.name, series.labels);
    if (series.kind === 'gauge') {
      this.gauges.set(`${series.task}${key}`, series);
      return;
    }
    const componentKey = `${this.plan.tasks[series.task - 1].component}${key}`;
    this.counters.set(componentKey, [...(this.counters.get(componentKey) ?? []), series]);
  }

  read(): Metrics {
    const components = this.graph.components.map(({ id, index }) => {
      const total = (cell: keyof typeof TaskCell) =>
        this.plan.components[index].tasks.reduce((sum, task) => sum + this.board.ofTask(task.id, cell), 0);
      return [
        id,
        { emitted: total('emitted'), executed: total('executed'), acked: total('acked'), failed: total('failed') },
      ];
    });
    const spouts = this.graph.components.filter(({ kind }) => kind === 'spout');
    return {
      components: Object.fromEntries(components),
      latencies: Object.fromEntries(spouts.map(({ id, index }) => [id, this.latenciesOf(index)])),
      counters: [...this.counters.values()].map((parts) => this.describe(parts)),
      gauges: [...this.gauges.values()].map((gauge) => ({
        ...this.describe([gauge]),
        taskIndex: this.plan.tasks[gauge.task - 1].index,
      })),
    };
  }

  private latenciesOf(component: number): Latencies {
    const parts = this.plan.components[component].tasks.map(({ id }) => this.board.latenciesOf(id));
    return Array.from({ length: LATENCY_BUCKETS }, (_, bucket) => parts.reduce((sum, part) => sum + part[bucket], 0));
  }

  private describe(parts: readonly Series[]): UserMetric {
    const [{ task, name, labels }] = parts;
    const component = this.graph.components[this.plan.tasks[task - 1].component].id;
    return { component, name, labels, value: parts.reduce((sum, { cell }) => sum + cell[0], 0) };
  }
}
