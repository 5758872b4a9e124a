// All that is known of a run at one moment, as plain data. Totals only rise, so two readings give rates and shares.

import type { Grouping, Port } from '../topology/graph.js';
import type { Metrics } from './collector.js';
import type { Latencies } from './latency.js';

export interface TaskTotals {
  readonly emitted: number;
  readonly executed: number;
  readonly acked: number;
  readonly failed: number;
  /** The parts of `failed`. `timedOut` and `lost` are a spout's trees, and `expired` a bolt's inputs. */
  readonly errored: number;
  readonly timedOut: number;
  readonly lost: number;
  readonly expired: number;
  /** Calls to `executeBatch`. */
  readonly batches: number;
  /** The time of its calls that took 0.25 ms or more, with the bolts that they called. */
  readonly slowMs: number;
  /** The encoded batches that have reached it from other threads, with their tuples and bytes. */
  readonly frames: number;
  readonly frameTuples: number;
  readonly frameBytes: number;
  /** Of `frameBytes`, those from other workers. */
  readonly networkBytes: number;
}

/** Of its worker's `sampledSeconds`. The first five exclude each other, and what they leave is idle time. */
export interface TaskTimes {
  /** Its own code runs, or the decoding of its input. Bolts that it calls directly count for themselves. */
  readonly busy: number;
  /** What it has emitted is backed up. */
  readonly heldBack: number;
  /** For a promise of its own. */
  readonly waiting: number;
  /** It has part of a batch, and waits for `lingerMs`. */
  readonly lingering: number;
  /** `maxSpoutPending` lets it emit no more. */
  readonly atLimit: number;
  /** Tuples are queued for it. */
  readonly backlogged: number;
  /** Each second counts as often as it had trees pending, or calls in flight. */
  readonly open: number;
}

export interface HotKey {
  /** The values of the grouping's fields as text, cut short if long. */
  readonly key: string;
  /** Of the task's recent tuples, from 0 to 1. */
  readonly share: number;
}

export interface TaskPlace {
  readonly id: number;
  readonly index: number;
  /** An index into `threads`. */
  readonly thread: number;
  readonly worker: number;
  /** Tuples that have reached its thread and wait for it. */
  readonly queued: number;
  /** A spout's pending trees, or a bolt's calls in flight. */
  readonly open: number;
  /** `maxSpoutPending`, what 'auto' allows just now, or `concurrency`. */
  readonly limit: number;
  readonly hotKeys: readonly HotKey[];
}

export interface TaskReading extends TaskPlace {
  readonly totals: TaskTotals;
  readonly seconds: TaskTimes;
}

export interface ComponentFacts {
  readonly id: string;
  readonly kind: 'spout' | 'bolt';
  readonly port: Port['kind'] | null;
  readonly isolated: boolean;
  readonly fixedParallelism: boolean;
  /** Null for a bolt. */
  readonly maxSpoutPending: number | 'auto' | null;
  /** Null for a spout. */
  readonly batch: { readonly maxSize: number; readonly lingerMs: number } | null;
}

export interface ComponentReading extends ComponentFacts {
  readonly tasks: readonly TaskReading[];
  /** Null for a bolt. */
  readonly latencies: Latencies | null;
}

export interface EdgeFacts {
  readonly from: string;
  readonly stream: string;
  readonly to: string;
  readonly grouping: Grouping['kind'];
  /** The key of a `fields` or `partialKey` grouping. */
  readonly fields: readonly string[];
}

export interface EdgeReading extends EdgeFacts {
  /** One for each task that a tuple was sent to. */
  readonly tuples: number;
}

/** An executor. */
export interface ThreadReading {
  readonly worker: number;
  readonly onHost: boolean;
  /** The `id` of its `SystemThread`. */
  readonly systemThread: number;
  readonly cycles: number;
  readonly deaths: number;
  /** Of its worker's `sampledSeconds`: it had work, or burnt CPU time to wait for some. */
  readonly workingSeconds: number;
  readonly spinningSeconds: number;
}

/** Any thread of a worker's process, as Linux accounts for it. */
export interface SystemThread {
  readonly id: number;
  readonly cpuSeconds: number;
  /** It could have run, and had no core. */
  readonly starvedSeconds: number;
}

export interface ProcessFacts {
  readonly pid: number;
  /** Milliseconds since 1970. It tells one life of a worker from the next. */
  readonly startedAtMs: number;
  readonly hostname: string;
  /** What it may use. The workers of one host share theirs. */
  readonly cores: number;
  /** When these figures were taken, on the process's own monotonic clock. */
  readonly atMs: number;
  readonly sampledSeconds: number;
  readonly cpuSeconds: number;
  readonly residentBytes: number;
  /** Empty on other systems than Linux. */
  readonly systemThreads: readonly SystemThread[];
}

/** A process of the run. The host of worker processes has the index after theirs. */
export interface WorkerReading {
  readonly index: number;
  /** It has answered this time. Otherwise its figures are the last that it gave. */
  readonly isUp: boolean;
  /** Null if it has never answered. */
  readonly process: ProcessFacts | null;
}

export interface RecentError {
  /** Milliseconds since 1970. */
  readonly atMs: number;
  readonly component: string;
  readonly task: number;
  readonly kind: 'error' | 'timeout' | 'lost' | 'death';
  readonly message: string;
  /** Who failed on which tuple. */
  readonly place: string | null;
  readonly stack: string | null;
}

export type RunState = 'running' | 'paused' | 'recovering' | 'stopping' | 'ended';

export interface RunFacts {
  readonly name: string;
  readonly state: RunState;
  /** Two readings can be compared only within one epoch of the plan. */
  readonly epoch: number;
  /** Among peers, the one that was asked. Otherwise null. */
  readonly peer: number | null;
  readonly settings: {
    readonly threads: number;
    readonly workers: number;
    readonly messageTimeoutMs: number;
    readonly flushIntervalMs: number;
  };
  /** The newest first. A task tells of a few errors a second at the most. */
  readonly errors: readonly RecentError[];
}

export interface Reading extends RunFacts, Pick<Metrics, 'counters' | 'gauges'> {
  /** On the coordinator's monotonic clock. */
  readonly atMs: number;
  readonly components: readonly ComponentReading[];
  readonly edges: readonly EdgeReading[];
  readonly threads: readonly ThreadReading[];
  readonly workers: readonly WorkerReading[];
  /** By task id, for those of `stacksOf` whose thread was caught in JavaScript. */
  readonly stacks: Readonly<Record<number, string>>;
}

export interface ObserveOptions {
  /** Task ids. It takes up to half a second. */
  stacksOf?: readonly number[] | undefined;
}
