import { amount, bytes, duration, percent } from '../base/amounts.js';
import { sumOf, topOf } from '../diagnosis/figures.js';
import type { Activity, ComponentActivity, TaskActivity } from '../diagnosis/index.js';
import { html, show, svg } from './dom.js';

/** Of a component with more tasks, the busiest are shown. */
const MOST_BARS = 32;

const STATES: readonly [style: string, label: string, shareOf: (task: TaskActivity) => number][] = [
  ['busy', 'busy', ({ shares }) => shares.busy],
  ['waiting', 'awaiting', ({ shares }) => shares.waiting],
  ['lingering', 'lingering', ({ shares }) => shares.lingering],
  ['held', 'held back', ({ shares }) => shares.heldBack],
  ['limited', 'at its pending limit', ({ shares }) => shares.atLimit],
];

/** Null is shown as a dash. */
const COLUMNS: Readonly<Record<string, (component: ComponentActivity) => string | null>> = {
  'In /s': ({ kind, rates }) => (kind === 'bolt' ? amount(rates.executed) : null),
  'Out /s': ({ rates }) => (rates.emitted > 0 ? amount(rates.emitted) : null),
  'Failed /s': ({ rates }) => (rates.failed > 0 ? amount(rates.failed) : null),
  Execute: ({ executeMs }) => (executeMs ? duration(executeMs) : null),
  Queued: ({ kind, tasks }) => (kind === 'bolt' ? amount(sumOf(tasks, ({ queued }) => queued)) : null),
  'Open / limit': ({ tasks, kind }) => {
    const [open, limit] = [sumOf(tasks, (task) => task.open), sumOf(tasks, (task) => task.limit)];
    return open > 0 || (kind === 'bolt' && limit > tasks.length) ? `${amount(open)} / ${amount(limit)}` : null;
  },
  Batch: ({ rates }) => {
    const size = rates.batches > 0 ? rates.executed / rates.batches : rates.frameTuples / rates.frames;
    return size > 0 ? amount(size) : null;
  },
  'Encoded /s': ({ rates }) => (rates.frameBytes > 0 ? bytes(rates.frameBytes) : null),
};

export function showLoad({ components }: Activity): void {
  const figures = Object.keys(COLUMNS).map((title) => html('th', { class: 'figure' }, title));
  const head = html(
    'tr',
    {},
    html('th', {}, 'Component'),
    html('th', { class: 'bars' }, 'Time of each task'),
    ...figures,
    html('th', {}, 'Hottest key'),
  );
  show('legend', ...STATES.map(([style, label]) => html('span', { class: `key ${style}` }, label)));
  show('load', html('table', {}, html('thead', {}, head), html('tbody', {}, ...components.map(rowOf))));
}

function rowOf(component: ComponentActivity): HTMLElement {
  const cells = Object.values(COLUMNS).map((figureOf) => {
    const figure = figureOf(component);
    return html('td', { class: figure === null ? 'figure none' : 'figure' }, figure ?? '–');
  });
  return html(
    'tr',
    {},
    html('th', { title: component.id }, component.id),
    html('td', {}, barsOf(component)),
    ...cells,
    keyCellOf(component),
  );
}

function barsOf({ tasks }: ComponentActivity): SVGElement {
  const shown =
    tasks.length > MOST_BARS ? tasks.toSorted((one, other) => other.load - one.load).slice(0, MOST_BARS) : tasks;
  const pitch = shown.length > 4 ? 5 : 9;
  const height = pitch - (pitch > 5 ? 2 : 1);
  const bars = shown.map((task, row) => {
    const shares = STATES.map(([, , shareOf]) => shareOf(task));
    const parts = STATES.map(([style], index) =>
      svg('rect', {
        class: style,
        x: percent(sumOf(shares.slice(0, index), Number)),
        width: percent(shares[index]),
        height,
      }),
    );
    const states = STATES.flatMap(([, label], index) =>
      shares[index] >= 0.005 ? `${percent(shares[index])} ${label}` : [],
    );
    const title = `Task ${task.index}, on thread ${task.thread} of worker ${task.worker}: ${states.join(', ') || 'idle'}`;
    return svg(
      'g',
      { transform: `translate(0 ${row * pitch})` },
      svg('title', {}, title),
      svg('rect', { class: 'track', width: '100%', height }),
      ...parts,
    );
  });
  return svg('svg', { width: '100%', height: (shown.length - 1) * pitch + height }, ...bars);
}

function keyCellOf({ tasks, rates }: ComponentActivity): HTMLElement {
  const keys = tasks.flatMap((task) =>
    task.hotKeys.map(({ key, share }) => ({ key, share: (share * task.rates.executed) / rates.executed })),
  );
  if (keys.length === 0 || rates.executed === 0) return html('td', { class: 'none' }, '–');
  const { key, share } = topOf(keys, (each) => each.share);
  return html(
    'td',
    { class: 'hot', title: key },
    html('span', { class: 'quiet' }, percent(share)),
    ' ',
    html('code', {}, key),
  );
}
