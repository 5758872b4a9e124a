// Users' counters and gauges. Any text can be their name, so that is a label, and their own labels get a prefix.

import { createHash } from 'node:crypto';
import type { Reading, UserMetric } from '../index.js';
import { type Family, family } from './families.js';

export function userFamilies({ counters, gauges }: Reading): Family[] {
  const names = labelNames([...counters, ...gauges].flatMap(({ labels }) => Object.keys(labels)));
  const sampleOf = ({ component, name, labels, value }: UserMetric, more?: object) => {
    const own = Object.entries(labels).map(([label, text]) => [names.get(label), text]);
    return { labels: { component, ...more, name, ...Object.fromEntries(own) }, value };
  };
  return [
    family(
      'user_total',
      'From context.counter.',
      counters.map((counter) => sampleOf(counter)),
    ),
    family(
      'user_value',
      'From context.gauge.',
      gauges.map((gauge) => sampleOf(gauge, { task: gauge.taskIndex })),
    ),
  ];
}

/** `statusCode` becomes `label_status_code`. Where two would become the same, each that was changed gets a hash too. */
function labelNames(given: readonly string[]): ReadonlyMap<string, string> {
  const pairs = [...new Set(given)].map((name) => [name, snakeCase(name)]);
  const uses = new Map<string, number>();
  for (const [, plain] of pairs) uses.set(plain, (uses.get(plain) ?? 0) + 1);
  const suffixOf = (name: string) => `_${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
  return new Map(
    pairs.map(([name, plain]) => [
      name,
      `label_${plain}${name === plain || uses.get(plain) === 1 ? '' : suffixOf(name)}`,
    ]),
  );
}

function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toLowerCase();
}
