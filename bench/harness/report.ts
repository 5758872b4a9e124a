import { arch, availableParallelism, cpus, loadavg, totalmem, type } from 'node:os';
import { type Comparison, OURS } from './case.js';
import type { Result, Table } from './runner.js';

const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;
const times = (ratio: number) => (Number.isFinite(ratio) ? `${ratio.toFixed(2)}x` : '-');

export function describeMachine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const hardware = `${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, ${type()} ${arch()}`;
  return `${hardware}; Node ${process.versions.node}; load average ${loadavg()[0].toFixed(2)}`;
}

export function formatResult({ note, runs, tables }: Result): string {
  const lines = tables.flatMap((table) => [
    ...align([[table.name, `median of ${runs}`, 'spread', `${OURS} / it`], ...cellsOf(table)]),
    ...(table.comparisons ?? []).map((comparison) => formatComparison(table, comparison)),
  ]);
  return [...(note ? [note] : []), ...lines].map((line) => `  ${line}`).join('\n');
}

/** The entries of the JSON file. */
export function rowsOf(suite: string, { caseName, tables }: Result): object[] {
  return tables.flatMap(({ name, unit, bySubject }, index) =>
    [...bySubject].map(([subject, { median }]) => ({
      suite,
      case: index === 0 ? caseName : `${caseName}: ${name}`,
      subject,
      value: median,
      unit,
    })),
  );
}

function cellsOf(table: Table): string[][] {
  return [...table.bySubject].map(([subject, { median, least, most }]) => [
    `  ${subject}`,
    `${short(median)} ${table.unit}`,
    `${short(least)} to ${short(most)}`,
    subject === OURS || !table.bySubject.has(OURS) ? '' : times(medianOf(table, OURS) / median),
  ]);
}

function formatComparison(table: Table, { subject = OURS, over, minus, atLeast, atMost }: Comparison): string {
  const merit = (name: string) => medianOf(table, name) * (atMost === undefined ? 1 : -1);
  const best = over?.reduce((one, other) => (merit(other) > merit(one) ? other : one));
  const value = medianOf(table, subject) / (best ? medianOf(table, best) : 1) - (minus ? medianOf(table, minus) : 0);
  const name = minus ? `${subject} - ${minus}` : subject;
  const found = best ? `${subject} / ${best}: ${times(value)}` : `${name}: ${short(value)} ${table.unit}`;
  const verdict = (limit: string, isMet: boolean) => `→ ${found}. The bar is ${limit}: ${isMet ? 'met' : 'MISSED'}`;
  if (atLeast !== undefined) return verdict(`at least ${atLeast}`, value >= atLeast);
  if (atMost !== undefined) return verdict(`at most ${atMost}`, value <= atMost);
  return `→ ${found}`;
}

function medianOf({ bySubject }: Table, subject: string): number {
  const summary = bySubject.get(subject);
  if (!summary) throw new Error(`The case has no subject "${subject}"`);
  return summary.median;
}

/** The first column to the left, and the others to the right. */
function align(rows: readonly string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, column: number) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column]);
  return rows.map((row) => row.map(pad).join('   ').trimEnd());
}
