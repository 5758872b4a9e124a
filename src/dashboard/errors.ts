import type { Activity } from '../diagnosis/index.js';
import { byId, html, show } from './dom.js';

export function showErrors({ errors }: Activity): void {
  // New errors would push the one that is being read out of its place.
  if (byId('errors').querySelector('details[open]')) return;
  const items = errors.map(({ atMs, component, kind, message, place, stack }) =>
    html(
      'details',
      {},
      html(
        'summary',
        {},
        html('time', {}, new Date(atMs).toLocaleString([], { hourCycle: 'h23' })),
        html('span', { class: 'kind' }, kind),
        html('b', {}, component),
        html('span', { class: 'message' }, message),
      ),
      html('pre', {}, [place, stack?.includes(message) ? null : message, stack].filter((part) => part).join('\n')),
    ),
  );
  show('errors', ...(items.length > 0 ? items : [html('p', { class: 'quiet' }, 'None.')]));
}
