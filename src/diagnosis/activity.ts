// What happened between two readings: totals become rates per second, and seconds become shares of the time.

import {
  type ComponentFacts,
  type ComponentReading,
  type EdgeFacts,
  latenciesSince,
  percentileMs,
  type Reading,
  type RunFacts,
  type TaskPlace,
  type TaskReading,
  type TaskTimes,
  type TaskTotals,
} from '../index.js';
import { type MachineActivity, machinesOf, type ThreadActivity, threadsOf } from './cpu.js';
import { gainOf, sumOf } from './figures.js';
import { type Span, spansBetween } from './spans.js';

export interface TaskActivity extends TaskPlace {
  readonly rates: TaskTotals;
  /** From 0 to 1, but for `open`, which is the mean number. */
  readonly shares: TaskTimes;
  /** Its part of its thread's `work`: `shares.busy`, and an estimate of what its code does after an `await`. */
  readonly load: number;
}

/** Null where no tree was completed. */
export type Percentiles = Readonly<Record<'p50' | 'p90' | 'p99' | 'p99.9', number>> | null;

export interface ComponentActivity extends ComponentFacts {
  readonly tasks: readonly TaskActivity[];
  readonly rates: TaskTotals;
  /** A bolt's mean time for an input, until its promise settles if it returns one. Null with no inputs. */
  readonly executeMs: number | null;
  readonly latencyMs: Percentiles;
}

export interface EdgeActivity extends EdgeFacts {
  readonly rate: number;
}

export interface Activity extends RunFacts {
  readonly seconds: number;
  readonly components: readonly ComponentActivity[];
  readonly edges: readonly EdgeActivity[];
  readonly threads: readonly ThreadActivity[];
  readonly machines: readonly MachineActivity[];
  /** Those that answered neither time. */
  readonly silentWorkers: readonly number[];
}

/** False after a change of the plan, or a restart of the coordinator. */
export function areComparable(before: Reading, after: Reading): boolean {
  const lifeOf = ({ workers, peer }: Reading) => workers.at(peer === null ? -1 : 0)?.process?.startedAtMs;
  return before.epoch === after.epoch && lifeOf(before) === lifeOf(after) && after.atMs > before.atMs;
}

/** The readings must be comparable. */
export function activityBetween(before: Reading, after: Reading): Activity {
  const { name, state, epoch, peer, settings, errors } = after;
  const seconds = (after.atMs - before.atMs) / 1000;
  const spans = spansBetween(before, after);
  const measured = after.components.map(({ tasks }, component) =>
    tasks.map((task, index) => measure(before.components[component].tasks[index], task, seconds, spans[task.worker])),
  );
  const threads = threadsOf(before, after, spans, measured.flat());
  const awaiting = measured.filter((_, component) => after.components[component].port === null).flat();
  const waitingOn = threads.map((_, thread) =>
    sumOf(awaiting, (task) => (task.thread === thread ? task.shares.waiting : 0)),
  );
  const components = after.components.map((component, index) => {
    const tasks = measured[index].map((task) => {
      // A promise's continuation runs as no task, so what its thread spends beside its tasks goes to those that await.
      const part =
        component.port === null && task.shares.waiting > 0
          ? task.shares.waiting / Math.max(1, waitingOn[task.thread])
          : 0;
      const { stretch, unclaimed } = threads[task.thread];
      return { ...task, load: task.shares.busy * stretch + unclaimed * part };
    });
    return summarize(before.components[index], component, tasks);
  });
  return {
    ...{ name, state, epoch, peer, settings, errors, seconds, components, threads },
    edges: after.edges.map(({ tuples, ...edge }, index) => ({
      ...edge,
      rate: Math.max(0, tuples - before.edges[index].tuples) / seconds,
    })),
    machines: machinesOf(after, spans, threads),
    silentWorkers: after.workers.flatMap(({ index, isUp }) => (isUp || before.workers[index].isUp ? [] : index)),
  };
}

function measure(before: TaskReading, after: TaskReading, seconds: number, span: Span): Omit<TaskActivity, 'load'> {
  const { totals, seconds: times, ...place } = after;
  return {
    ...place,
    rates: gainOf(before.totals, totals, seconds),
    shares: gainOf(span.isNewLife ? null : before.seconds, times, span.sampledSeconds),
  };
}

function summarize(before: ComponentReading, after: ComponentReading, tasks: TaskActivity[]): ComponentActivity {
  const { latencies, ...facts } = after;
  const names = Object.keys(tasks[0].rates) as (keyof TaskTotals)[];
  const totals = names.map((name) => [name, sumOf(tasks, (task) => task.rates[name])]);
  const rates = Object.fromEntries(totals) as TaskTotals;
  // By Little's law. A call that returns a promise is also in flight while it is busy.
  const inCalls = sumOf(tasks, ({ shares }) => Math.max(shares.busy, shares.open));
  return {
    ...facts,
    tasks,
    rates,
    executeMs: rates.executed > 0 ? (inCalls * 1000) / rates.executed : null,
    latencyMs: latencies && percentilesOf(latenciesSince(latencies, before.latencies ?? [])),
  };
}

function percentilesOf(latencies: readonly number[]): Percentiles {
  const [p50, p90, p99, top] = [50, 90, 99, 99.9].map((percent) => percentileMs(latencies, percent));
  return Number.isNaN(p50) ? null : { p50, p90, p99, 'p99.9': top };
}
