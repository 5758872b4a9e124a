import { type Metric, Registry } from 'prom-client';
import type { Reading } from '../index.js';
import { engineFamilies, type Family, stateFamily } from './families.js';
import { userFamilies } from './user-families.js';

/** Worker 0 gives the whole run's figures. If the other peers did too, a sum over all of them would count each again. */
export async function prometheusText(reading: Reading): Promise<{ type: string; body: string }> {
  const families: Family[] = [
    stateFamily(reading),
    ...(reading.peer ? [] : [...engineFamilies(reading), ...userFamilies(reading)]),
  ];
  const registry = new Registry();
  for (const family of families.filter(({ values }) => values.length > 0)) {
    // The values exist already, so each family stands in for one of the library's own collectors.
    registry.registerMetric({ name: family.name, get: () => family } as unknown as Metric);
  }
  return { type: registry.contentType, body: await registry.metrics() };
}
