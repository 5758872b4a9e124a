import { writeFileSync } from 'node:fs';
import type { LagCurve } from './measures.js';

/** A line for each proxy. */
export async function plotLag(path: string, title: string, curves: ReadonlyMap<string, LagCurve>): Promise<void> {
  const { LEGEND, svgOf } = await import('../../src/cli/bench/chart.js');
  const svg = svgOf(760, 380, {
    title: { text: title, left: 'center', top: 8, textStyle: { fontSize: 15 } },
    legend: LEGEND,
    grid: { left: 80, right: 30, top: 70, bottom: 80 },
    xAxis: { type: 'value', name: 'Seconds', nameLocation: 'middle', nameGap: 28 },
    yAxis: { type: 'value', name: 'Records behind' },
    series: [...curves].map(([name, data]) => ({ name, data, type: 'line', showSymbol: false, silent: true })),
  });
  writeFileSync(path, svg);
}
