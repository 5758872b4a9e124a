// Throughput and latency side by side, over the first sweep, with a colour for each combination of the others.

import { COLOURS, LEGEND, svgOf } from './chart.js';
import { isMeasured, type Measured, PERCENTILES, type Report, type Result } from './results.js';
import { labelOf } from './sweep.js';
import { formatFigure } from './table.js';

const SIZE = { width: 920, height: 400 };
const PANELS = [
  { left: 70, width: 350 },
  { left: 535, width: 350 },
];
const [THROUGHPUT, LATENCY] = PANELS.keys();
const MARKS = {
  p50Ms: { symbol: 'emptyCircle', lineStyle: { type: 'dashed' } },
  p99Ms: { symbol: 'circle' },
  p999Ms: { symbol: 'triangle', lineStyle: { type: 'dotted' } },
};

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 }).format;
const isNumber = (text = '') => Number.isFinite(Number.parseFloat(text));

export function plot(report: Report): string {
  return svgOf(SIZE.width, SIZE.height, chartOf(report));
}

function chartOf(report: Report) {
  const { topology, sweeps, results, best } = report;
  const categories = [...new Set(results.map(({ values }) => values[0] ?? ''))];
  const groups = new Map<string, Result[]>();
  for (const result of results) {
    const name = labelOf(sweeps.slice(1), result.values.slice(1));
    groups.set(name, [...(groups.get(name) ?? []), result]);
  }
  const isSingle = groups.size === 1;
  const percentiles = isSingle ? PERCENTILES : PERCENTILES.slice(0, 2);
  const latencyTitle = isSingle ? 'p50 hollow, p99 solid, p99.9 triangles' : 'p50 hollow, p99 solid';

  const series = [...groups].flatMap(([name, group], index) => {
    const color = COLOURS[index % COLOURS.length];
    const pointsOf = (figure: (result: Measured) => number | null) =>
      categories.map((category) => {
        const result = group.find(({ values }) => (values[0] ?? '') === category);
        return result && isMeasured(result) ? figure(result) : null;
      });
    const on = (panel: number) => ({ name, color, xAxisIndex: panel, yAxisIndex: panel, symbolSize: 7, silent: true });
    const shift = (index - (groups.size - 1) / 2) * 12;
    const rates = pointsOf((result) => result.tuplesPerSecond);
    return [
      ...(categories.some(isNumber)
        ? curve({ ...on(THROUGHPUT), ...MARKS.p99Ms }, categories, rates, shift)
        : [{ ...on(THROUGHPUT), type: 'bar', barMaxWidth: 48, data: rates }]),
      ...percentiles.flatMap(([, key]) =>
        curve(
          { ...on(LATENCY), ...MARKS[key] },
          categories,
          pointsOf((result) => result[key]),
          shift,
        ),
      ),
    ];
  });

  const caption = (panel: number, text: string) => ({
    text,
    left: PANELS[panel].left - 45,
    top: 52,
    textStyle: { fontSize: 12, fontWeight: 'normal' },
  });
  return {
    title: [
      {
        text: topology,
        subtext: best && results.length > 1 ? `Best: ${labelOf(sweeps, best.values)}` : '',
        left: 'center',
        top: 4,
        itemGap: 6,
        textStyle: { fontSize: 15 },
      },
      caption(THROUGHPUT, 'Tuples a second'),
      caption(LATENCY, `Latency in ms: ${latencyTitle}`),
    ],
    legend: { ...LEGEND, show: !isSingle },
    grid: PANELS.map((panel) => ({ ...panel, top: 88, bottom: isSingle ? 56 : 84 })),
    xAxis: PANELS.map((_, gridIndex) => ({
      gridIndex,
      type: 'category',
      data: categories,
      name: sweeps[0],
      nameLocation: 'middle',
      nameGap: 30,
      axisLabel: { interval: 0, hideOverlap: true, fontSize: 11 },
    })),
    yAxis: [
      { gridIndex: THROUGHPUT, type: 'value', axisLabel: { formatter: (value: number) => compact(value) } },
      { gridIndex: LATENCY, type: 'log', axisLabel: { formatter: (value: number) => formatFigure(value) } },
    ],
    series,
  };
}

/** A line joins the settings that are numbers. Others, such as `auto`, stand alone, `shift` pixels aside. */
function curve(
  style: object,
  categories: readonly string[],
  points: readonly (number | null)[],
  shift: number,
): object[] {
  const only = (numbers: boolean) => points.map((point, at) => (isNumber(categories[at]) === numbers ? point : null));
  return [
    { ...style, type: 'line', showAllSymbol: true, data: only(true) },
    {
      ...style,
      type: 'scatter',
      symbolSize: 9,
      symbolOffset: [shift, 0],
      itemStyle: { opacity: 1 },
      data: only(false),
    },
  ];
}
