import { setTimeout as sleep } from 'node:timers/promises';
import { type App, type Reading, WaterspoutError } from '../index.js';
import { type Activity, activityBetween, areComparable } from './activity.js';
import type { Finding, Suspicion } from './finding.js';
import { suspicionsOf } from './rules/index.js';

/** How much of the run a diagnosis goes by. */
const DIAGNOSIS_MS = 5000;
/** A task that stands still for less than this may only be in a long call. */
const STUCK_MS = 9000;
/** Those who ask within this time of each other share a reading, so many of them cost what one does. */
const FRESH_MS = 250;
const STEP_MS = 1000;
/** Each rebalance starts a watch again, so one that is asked to wait gives up after this many. */
const MOST_RESTARTS = 4;

interface Kept {
  readonly atMs: number;
  readonly reading: Reading;
}

const isStuck = ({ kind }: Suspicion) => kind === 'stuck';

/** Keeps a run's latest readings, to tell what it is doing and what is wrong. It reads only when it is asked. */
export class Watcher {
  /** The oldest first, and all comparable. */
  private kept: Kept[] = [];
  private longestSpanMs = STUCK_MS;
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
    this.longestSpanMs = Math.max(this.longestSpanMs, spanMs, leastMs);
    for (const epochs = new Set<number>(); epochs.size <= MOST_RESTARTS;) {
      epochs.add((await this.read()).epoch);
      const [first, last] = this.endsOf(spanMs);
      const missingMs = leastMs - (last.atMs - first.atMs);
      if (first !== last && (missingMs <= 0 || last.reading.state === 'ended'))
        return activityBetween(first.reading, last.reading);
      // The readings on the way let the next question start from a later one.
      await sleep(Math.max(FRESH_MS, Math.min(missingMs, STEP_MS)));
    }
    throw new WaterspoutError('TIMEOUT', 'The run is rebalanced too often for any one plan to be watched');
  }

  /** The most costly first. It takes five seconds, or nine if a task stands still, less what has been watched. */
  async findings(): Promise<Finding[]> {
    let suspicions = suspicionsOf(await this.activity(DIAGNOSIS_MS));
    const isUnsure = () => suspicions.some(isStuck) && this.stuckForLong().length === 0;
    for (let watchedMs = DIAGNOSIS_MS; watchedMs <= STUCK_MS && isUnsure(); watchedMs += STEP_MS) {
      await sleep(STEP_MS);
      suspicions = suspicionsOf(await this.activity(DIAGNOSIS_MS));
    }
    return this.findingsOf(suspicions);
  }

  /** Null in place of a wait. */
  async findingsSoFar(): Promise<Finding[] | null> {
    const activity = await this.activity(DIAGNOSIS_MS, 0);
    return activity.seconds * 1000 < DIAGNOSIS_MS - FRESH_MS ? null : this.findingsOf(suspicionsOf(activity));
  }

  /** The latest reading, and the one `spanMs` before it or else the oldest. */
  private endsOf(spanMs: number): [Kept, Kept] {
    const { kept } = this;
    const last = kept.at(-1) as Kept;
    return [kept.findLast(({ atMs }) => last.atMs - atMs >= spanMs) ?? kept[0], last];
  }

  private stuckForLong(): Suspicion[] {
    const [first, last] = this.endsOf(STUCK_MS);
    if (last.atMs - first.atMs < STUCK_MS) return [];
    return suspicionsOf(activityBetween(first.reading, last.reading)).filter(isStuck);
  }

  private findingsOf(recent: readonly Suspicion[]): Promise<Finding[]> {
    const suspicions = [...this.stuckForLong(), ...recent.filter((each) => !isStuck(each))];
    return Promise.all(
      suspicions.map(async ({ kind, component, evidence, advice, stackOf }) => {
        const stack = stackOf === undefined ? undefined : await this.stackOf(stackOf);
        return { kind, component, evidence: stack ? `${evidence}\n${stack}` : evidence, advice };
      }),
    );
  }

  private async readAnew(): Promise<Reading> {
    const reading = await this.app.observe();
    const atMs = performance.now();
    const oldestMs = this.longestSpanMs + 2 * STEP_MS;
    const usable = this.kept.filter((old) => atMs - old.atMs <= oldestMs && areComparable(old.reading, reading));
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
