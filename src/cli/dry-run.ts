import { prepareRun } from '../control/prepare.js';
import type { Options, Topology } from '../index.js';

/** Checks the topology and its options as `start` would, and says what would run. */
export function describeRun(topology: Topology, options: Options): string {
  const { settings, plan } = prepareRun(topology, options).run;
  const { name, components } = topology.describe();
  const { workers, threads, messageTimeoutMs, maxSpoutPending } = settings;
  const { secret: _hidden, ...transport } = settings.transport;
  const shown = { workers, threads, messageTimeoutMs, maxSpoutPending, ...(workers > 0 && transport) };
  const lines = components.flatMap(({ id, kind, inputs }, index) => [
    `${kind} ${id} × ${plan.components[index].tasks.length}`,
    ...inputs.map(({ component, stream, grouping, fields }) => {
      const source = stream === 'default' ? component : `${component}, stream ${stream}`;
      return `  from ${source}: ${grouping}${fields ? ` (${fields.join(', ')})` : ''}`;
    }),
  ]);
  const values = Object.entries(shown).map(([key, value]) => `${key}=${value}`);
  return `${[`topology ${name}`, ...lines, values.join(' ')].join('\n')}\n`;
}
