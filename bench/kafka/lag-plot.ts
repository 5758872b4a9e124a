import { writeFileSync } from 'node:fs';
import type { LagCurve } from './measures.js';

/** A line for each proxy. */
export async function plotLag(path: string, title: string, curves: ReadonlyMap<string, LagCurve>): Promise<void> {
  const { init } = await import('echarts');
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: 760, height: 380 });
  chart.setOption({
    animation: false,
    backgroundColor: '#fff',
    textStyle: { fontFamily: 'sans-serif' },
    title: { text: title, left: 'center', top: 8, textStyle: { fontSize: 15 } },
    legend: { bottom: 4, icon: 'roundRect', itemWidth: 14, itemGap: 36 },
    grid: { left: 80, right: 30, top: 70, bottom: 80 },
    xAxis: { type: 'value', name: 'Seconds', nameLocation: 'middle', nameGap: 28 },
    yAxis: { type: 'value', name: 'Records behind' },
    color: ['#0072b2', '#d55e00', '#009e73'],
    series: [...curves].map(([name, data]) => ({ name, data, type: 'line', showSymbol: false, silent: true })),
  });
  writeFileSync(path, `${chart.renderToSVGString()}\n`);
  chart.dispose();
}
