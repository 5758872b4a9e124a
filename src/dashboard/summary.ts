// The top of the page: the run's name and state, its main figures, and the findings.

import { amount, counted, duration } from '../base/amounts.js';
import { sumOf } from '../diagnosis/figures.js';
import type { Activity, Finding, Overview } from '../diagnosis/index.js';
import { adviceFor } from '../diagnosis/rebalance-command.js';
import { html, show } from './dom.js';
import { totalsOf } from './totals.js';

export function showHeading({ name, components, threads, peer }: Activity, state: string): void {
  const workers = new Set(threads.filter(({ onHost }) => !onHost).map(({ worker }) => worker)).size;
  const size = [
    counted(
      sumOf(components, ({ tasks }) => tasks.length),
      'task',
    ),
    counted(threads.length, 'thread'),
    ...(workers > 1 ? [counted(workers, peer === null ? 'worker' : 'peer')] : []),
  ];
  document.title = `${name} · Waterspout`;
  show(
    'heading',
    html('h1', {}, name),
    html('span', { class: `state ${state}` }, state),
    html('span', { class: 'quiet' }, size.join(' · ')),
  );
}

export function showTiles(activity: Activity): void {
  const { emitted, acked, failed, pending, latencyMs } = totalsOf(activity);
  const cores = sumOf(activity.machines, (machine) => machine.cores);
  const used = cores - sumOf(activity.machines, ({ spareCores }) => spareCores);
  const tile = (label: string, figure: string, unit: string, isAlarming = false) =>
    html(
      'div',
      { class: `card tile${isAlarming ? ' alarming' : ''}` },
      html('span', {}, label),
      html('b', {}, figure),
      html('small', {}, unit),
    );
  show(
    'tiles',
    tile('Emitted', amount(emitted), '/s'),
    tile('Acked', amount(acked), '/s'),
    tile('Failed', amount(failed), '/s', failed > 0),
    tile('Pending', amount(pending), 'trees'),
    tile('Latency', latencyMs ? duration(latencyMs.p99) : '–', 'p99'),
    tile('Cores at work', used.toFixed(1), `of ${amount(cores)}`),
  );
}

export function showFindings(findings: Overview['findings']): void {
  if (findings === null)
    show('findings', html('p', { class: 'card verdict' }, 'Watching. A diagnosis takes five seconds.'));
  else if (findings.length === 0) show('findings', html('p', { class: 'card verdict healthy' }, 'No findings.'));
  else show('findings', ...findings.map(findingCard));
}

function findingCard(finding: Finding): HTMLElement {
  const { kind, component, evidence } = finding;
  const [measured, ...stack] = evidence.split('\n');
  return html(
    'article',
    { class: `card finding ${kind}` },
    html('h3', {}, html('span', { class: 'kind' }, kind), component),
    html('p', {}, measured),
    stack.length > 0 && html('pre', {}, stack.map((frame) => frame.trim()).join('\n')),
    html('p', { class: 'advice' }, adviceFor(location.host, finding)),
  );
}
