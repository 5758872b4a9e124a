// What all of the project's plots have in common.

import { BarChart, LineChart, ScatterChart } from 'echarts/charts';
import { GridComponent, LegendPlainComponent, TitleComponent } from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';

use([BarChart, LineChart, ScatterChart, GridComponent, LegendPlainComponent, TitleComponent, SVGRenderer]);

/** Okabe and Ito's, which people with a colour deficiency can tell apart. */
export const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000'];

/** The gap leaves room for a viewer's font that is wider than the one by which the labels were laid out. */
export const LEGEND = { bottom: 4, icon: 'roundRect', itemWidth: 14, itemGap: 36 };

export function svgOf(width: number, height: number, option: EChartsCoreOption): string {
  const chart = init(null, null, { renderer: 'svg', ssr: true, width, height });
  const look = { animation: false, backgroundColor: '#fff', textStyle: { fontFamily: 'sans-serif' }, color: COLOURS };
  chart.setOption({ ...look, ...option });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return `${svg}\n`;
}
