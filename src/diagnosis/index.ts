import type { App } from '../index.js';
import type { Activity } from './activity.js';
import type { Finding } from './finding.js';
import { Watcher } from './watcher.js';

export type { Activity, ComponentActivity, EdgeActivity, Percentiles, TaskActivity } from './activity.js';
export type { MachineActivity, ThreadActivity } from './cpu.js';
export type { Finding, FindingKind } from './finding.js';
export { Watcher };

/** What the dashboard shows. `findings` is null for the first five seconds of watching, and of each new plan. */
export interface Overview {
  readonly activity: Activity;
  readonly findings: readonly Finding[] | null;
}

/** Watches a run for five to nine seconds, and says what holds it back, the most costly first. A healthy run has no findings. */
export function diagnose(app: App): Promise<Finding[]> {
  return new Watcher(app).findings();
}
