import { isMeasured, type Measured, PERCENTILES, type Report, TIE_PERCENT } from './results.js';
import { labelOf } from './sweep.js';

/** Below this, a run says more about compiling than about the setting. */
const SHORT_RUN_MS = 500;

export const formatFigure = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 }).format;

interface Column {
  readonly heading: string;
  cellOf(result: Measured): string;
  isWanted?(result: Measured): boolean;
}

const COLUMNS: readonly Column[] = [
  { heading: 'tuples/s', cellOf: ({ tuplesPerSecond }) => formatFigure(tuplesPerSecond) },
  { heading: 'spread', cellOf: spreadOf, isWanted: ({ runs }) => runs.length > 1 },
  ...PERCENTILES.map(
    ([name, key]): Column => ({
      heading: `${name} ms`,
      cellOf: (result) => (result[key] === null ? '-' : formatFigure(result[key])),
    }),
  ),
  {
    heading: 'failed/s',
    cellOf: ({ failedPerSecond }) => formatFigure(failedPerSecond),
    isWanted: ({ failedPerSecond }) => failedPerSecond > 0,
  },
];

export function formatTable(report: Report): string {
  const { sweeps, results, best } = report;
  const columns = COLUMNS.filter(({ isWanted }) => !isWanted || results.filter(isMeasured).some(isWanted));
  const rows = [
    [...sweeps, ...columns.map(({ heading }) => heading)],
    ...results.map((result) => [
      ...result.values,
      ...(isMeasured(result) ? columns.map(({ cellOf }) => cellOf(result)) : ['failed']),
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lines = rows.map((row, index) => {
    const line = row.map((cell, column) => cell.padStart(widths[column])).join('   ');
    return results.length > 1 && results[index - 1] === best ? `${line}   best` : line;
  });
  const notes = notesOn(report);
  return `${[...lines, ...(notes.length > 0 ? ['', ...notes] : [])].join('\n')}\n`;
}

/** From the slowest run to the fastest, over the median. */
function spreadOf({ runs, tuplesPerSecond }: Measured): string {
  const rates = runs.map((run) => run.tuplesPerSecond);
  return `${Math.round((100 * (Math.max(...rates) - Math.min(...rates))) / tuplesPerSecond || 0)}%`;
}

function notesOn({ sweeps, results, best, maxP99Ms }: Report): string[] {
  const measured = results.filter(isMeasured);
  const runs = measured.flatMap((result) => result.runs);
  const notes: string[] = [];
  if (best && results.length > 1) {
    const among = maxP99Ms === null ? '' : ` among those with a p99 within ${maxP99Ms} ms`;
    const why = best.p99Ms === null ? 'the' : `the lowest p99 within ${TIE_PERCENT}% of the`;
    notes.push(`Best: ${labelOf(sweeps, best.values)}. It has ${why} highest throughput${among}.`);
  }
  if (!best && maxP99Ms !== null && runs.length > 0) notes.push(`No setting had a p99 within ${maxP99Ms} ms.`);
  if (measured.some(({ p99Ms }) => p99Ms === null)) {
    notes.push('Latency is from emit to ack, so there is none where no tracked tuple was acked.');
  }
  const shortestMs = Math.min(...runs.filter(({ ended }) => ended).map(({ measuredMs }) => measuredMs));
  if (shortestMs < SHORT_RUN_MS) {
    notes.push(
      `The input ended after as little as ${Math.ceil(shortestMs)} ms of measuring. Give it more, for figures to trust.`,
    );
  }
  return notes;
}
