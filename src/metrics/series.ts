import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import type { TaskPlan } from '../topology/plan.js';

/** One task's counter or gauge, and the shared memory that holds its value. */
export interface Series {
  readonly kind: 'counter' | 'gauge';
  readonly task: TaskPlan;
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  /** One float. */
  readonly cell: Float64Array;
}

const MAX_SERIES_PER_TASK = 10_000;
const PAGE_CELLS = 64;

export function seriesKey(name: string, labels: Series['labels']): string {
  return JSON.stringify([name, Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1))]);
}

/** The same for a series and the one that a restart of its task puts in its place. */
export function lifeKey({ task, name, labels }: Omit<Series, 'cell'>): string {
  return `${task.id} ${task.since} ${seriesKey(name, labels)}`;
}

/** The counters and gauges of one task. The host is told of each once, and from then on reads its cell. */
export class SeriesRegistry {
  private readonly known = new Map<string, Series>();
  private page = new Float64Array(0) as Float64Array;

  /** `label` names the task in errors. */
  constructor(
    private readonly task: TaskPlan,
    private readonly label: string,
    private readonly announce: (series: Series) => void,
  ) {}

  counter(name: string, labels: Series['labels'] = {}): { add(amount?: number): void } {
    const cell = this.cellOf('counter', name, labels);
    return {
      add: (amount = 1) => {
        if (!(amount >= 0 && Number.isFinite(amount)))
          throw this.invalid(name, `can only rise by a finite number, not ${preview(amount)}`);
        cell[0] += amount;
      },
    };
  }

  gauge(name: string, labels: Series['labels'] = {}): { set(value: number): void } {
    const cell = this.cellOf('gauge', name, labels);
    return {
      set: (value) => {
        if (typeof value !== 'number') throw this.invalid(name, `must be set to a number, not ${preview(value)}`);
        cell[0] = value;
      },
    };
  }

  private cellOf(kind: Series['kind'], name: string, labels: Series['labels']): Float64Array {
    if (typeof name !== 'string' || name === '') throw this.invalid(name, 'needs a name that is a string');
    if (
      typeof labels !== 'object' ||
      labels === null ||
      Object.values(labels).some((text) => typeof text !== 'string')
    ) {
      throw this.invalid(name, `needs labels that are strings, not ${preview(labels)}`);
    }
    const key = seriesKey(name, labels);
    const series = this.known.get(key) ?? this.create(key, { kind, task: this.task, name, labels: { ...labels } });
    if (series.kind !== kind) throw this.invalid(name, `is a ${series.kind} already`);
    return series.cell;
  }

  private create(key: string, description: Omit<Series, 'cell'>): Series {
    if (this.known.size === MAX_SERIES_PER_TASK) {
      throw this.invalid(
        description.name,
        `is one more than the ${MAX_SERIES_PER_TASK} that a task may have. Use labels with fewer values`,
      );
    }
    const index = this.known.size % PAGE_CELLS;
    if (index === 0) this.page = new Float64Array(new SharedArrayBuffer(PAGE_CELLS * 8));
    const series = { ...description, cell: this.page.subarray(index, index + 1) };
    this.known.set(key, series);
    this.announce(series);
    return series;
  }

  private invalid(name: unknown, problem: string): WaterspoutError {
    return new WaterspoutError('INVALID_OPTION', `${this.label}: the metric ${preview(name)} ${problem}`);
  }
}
