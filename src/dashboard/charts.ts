import UPlot from 'uplot';
import { amount, duration } from '../base/amounts.js';
import type { Activity } from '../diagnosis/index.js';
import { byId } from './dom.js';
import { totalsOf } from './totals.js';

const HEIGHT = 170;
const LONGEST_SECONDS = 600;
const SHORTEST_SECONDS = 20;
/** After a longer silence the lines break. */
const GAP_SECONDS = 5;

type Row = readonly (number | null)[];

/** A function, so that it follows a change between light and dark. */
const colour = (name: string) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Lines over time, for as long as the page has been open. */
class Chart {
  private readonly plot: UPlot;
  private rows: Row[] = [];

  /** `lines` gives each label its colour. */
  constructor(id: string, lines: Readonly<Record<string, string>>, format: (value: number) => string) {
    const element = byId(id);
    const axis = { stroke: colour('quiet'), font: '11px system-ui, sans-serif', ticks: { show: false } };
    const clock = (seconds: number) => new Date(seconds * 1000).toLocaleTimeString([], { hourCycle: 'h23' });
    const series = Object.entries(lines).map(
      ([label, name]): UPlot.Series => ({
        label,
        stroke: colour(name),
        width: 2,
        points: { show: false },
        value: (plot, value, index, at) => {
          const shown = at === null ? plot.data[index]?.[plot.data[0].length - 1] : value;
          return typeof shown === 'number' ? format(shown) : '–';
        },
      }),
    );
    const options: UPlot.Options = {
      width: element.clientWidth,
      height: HEIGHT,
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { range: (_, first, last) => [Math.min(first, last - SHORTEST_SECONDS), last] },
        y: { range: (_, __, most) => [0, most * 1.15 || 1] },
      },
      axes: [
        { ...axis, size: 28, space: 90, grid: { show: false }, values: (_, ticks) => ticks.map(clock) },
        {
          ...axis,
          size: 58,
          grid: { stroke: colour('line'), width: 1 },
          values: (_, ticks) => ticks.map((tick) => format(tick)),
        },
      ],
      series: [{ class: 'time' }, ...series],
    };
    this.plot = new UPlot(options, [[], ...series.map(() => [])], element);
    new ResizeObserver(() => this.plot.setSize({ width: element.clientWidth, height: HEIGHT })).observe(element);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.plot.redraw(true, true));
  }

  add(values: Row): void {
    const now = Date.now() / 1000;
    const last = this.rows.at(-1)?.[0] ?? now;
    const gap = now - last > GAP_SECONDS ? [[last + 1, ...values.map(() => null)]] : [];
    this.rows = [...this.rows, ...gap, [now, ...values]].filter(([at]) => now - (at as number) <= LONGEST_SECONDS);
    this.plot.setData(this.rows[0].map((_, column) => this.rows.map((row) => row[column])) as UPlot.AlignedData);
  }
}

const throughput = new Chart('throughput', { emitted: 'busy', acked: 'good', failed: 'bad' }, amount);
const latency = new Chart('latency', { p50: 'busy', p90: 'good', p99: 'waiting', 'p99.9': 'held' }, duration);

export function addToCharts(activity: Activity): void {
  const { emitted, acked, failed, latencyMs } = totalsOf(activity);
  throughput.add([emitted, acked, failed]);
  latency.add((['p50', 'p90', 'p99', 'p99.9'] as const).map((name) => latencyMs?.[name] ?? null));
}
