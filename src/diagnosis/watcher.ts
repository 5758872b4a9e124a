import { setTimeout as sleep } from 'node:timers/promises';
import type { App, Reading } from '../index.js';
import { type Activity, activityBetween, areComparable } from './activity.js';
import type { Finding } from './finding.js';
import { suspicionsOf } from './rules/index.js';

/** How much of the run a diagnosis goes by. It is also how long a task must stand still to be stuck. */
export const DIAGNOSIS_MS = 5000;
/** Those who ask within this time of each other share a reading, so many of them cost what one does. */
const FRESH_MS = 250;
const STEP_MS = 1000;
const OLDEST_MS = 2 * DIAGNOSIS_MS;

interface Kept {
  readonly atMs: number;
  readonly reading: Reading;
}

/** Keeps a run's latest readings, to tell what it is doing and what is wrong. It reads only when it is asked. */
export class Watcher {
  /** The oldest first, and all comparable. */
  private kept: Kept[] = [];
  private reading: Promise<Reading> | null = null;
  private readonly stacks = new Map<number, { readonly atMs: number; readonly stack: Promise<string | undefined> }>();

  constructor(private readonly app: Pick<App, 'observe'>) {}

  async read(): Promise<Reading> {
    const latest = this.kept.at(-1);
    if (latest && performance.now() - latest.atMs < FRESH_MS) return latest.reading;
    this.reading ??= this.readAnew().finally(() => {
      this.reading = null;
    });
    return this.reading;
  }

  /** Of the last `spanMs`, or as much of that as has been watched. It waits until that is `leastMs`. */
  async activity(spanMs: number, leastMs = spanMs): Promise<Activity> {
    for (;;) {
      await this.read();
      const { kept } = this;
      const last = kept.at(-1) as Kept;
      const first = kept.findLast(({ atMs }) => last.atMs - atMs >= spanMs) ?? kept[0];
      const missingMs = leastMs - (last.atMs - first.atMs);
      if (first !== last && (missingMs <= 0 || last.reading.state === 'ended'))
        return activityBetween(first.reading, last.reading);
      // The readings on the way let the next question start from a later one.
      await sleep(Math.max(FRESH_MS, Math.min(missingMs, STEP_MS)));
    }
  }

  /** The most costly first. It takes five seconds, unless the run has been watched for that long. */
  async findings(): Promise<Finding[]> {
    return this.findingsIn(await this.activity(DIAGNOSIS_MS));
  }

  /** Null in place of a wait. */
  async findingsSoFar(): Promise<Finding[] | null> {
    const activity = await this.activity(DIAGNOSIS_MS, 0);
    return activity.seconds * 1000 < DIAGNOSIS_MS - FRESH_MS ? null : this.findingsIn(activity);
  }

  private findingsIn(activity: Activity): Promise<Finding[]> {
    return Promise.all(
      suspicionsOf(activity).map(async ({ kind, component, evidence, advice, stackOf }) => {
        const stack = stackOf === undefined ? undefined : await this.stackOf(stackOf);
        return { kind, component, evidence: stack ? `${evidence}\n${stack}` : evidence, advice };
      }),
    );
  }

  private async readAnew(): Promise<Reading> {
    const reading = await this.app.observe();
    const atMs = performance.now();
    const usable = this.kept.filter((old) => atMs - old.atMs <= OLDEST_MS && areComparable(old.reading, reading));
    this.kept = [...usable, { atMs, reading }];
    return reading;
  }

  /** Taking a stack interrupts its thread, so each is kept for a while. */
  private stackOf(taskId: number): Promise<string | undefined> {
    const atMs = performance.now();
    const known = this.stacks.get(taskId);
    if (known && atMs - known.atMs < DIAGNOSIS_MS) return known.stack;
    const stack = this.app.observe({ stacksOf: [taskId] }).then(
      ({ stacks }) => stacks[taskId],
      () => undefined,
    );
    this.stacks.set(taskId, { atMs, stack });
    return stack;
  }
}
