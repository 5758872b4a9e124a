import { checkOptions } from './check-options.js';
import { defaultThreads, usableCores } from './cores.js';
import type { Failure } from './errors.js';
import { invalidOption } from './option-rules.js';
import { cloneParams } from './params.js';
import { resolvePeers } from './peer-options.js';
import { DEFAULT_MAX_TUPLE_BYTES, type Given, type Logger, type Settings, type WaitStrategy } from './settings.js';
import { resolveTransport, type TransportOptions } from './transport-options.js';

/** Given to `start`, or to a topology's constructor as its defaults. Undefined is the same as left out. */
export interface Options {
  /**
   * Executor threads per worker, at most 256. 0 runs every task on the caller's thread. Default: the usable cores,
   * less one if the host feeds or reads the topology, divided among `workers`; at most `limits.cpus`, and at least 1.
   */
  threads?: number | undefined;
  /** Worker processes, linked by TCP. Default 0: this process is the only worker. */
  workers?: number | undefined;
  /** Every worker's `HOST:PORT`, where they are processes that someone else starts, on this machine or others. */
  peers?: readonly string[] | undefined;
  /** Which of `peers` this process is. */
  index?: number | undefined;
  /** Tasks by component id, in place of what the component declares. */
  parallelism?: Readonly<Record<string, number>> | undefined;
  /** Every task finds a structured clone of it in `context.params`. */
  // biome-ignore lint/suspicious/noExplicitAny: with `unknown`, a value whose type is an interface would not fit.
  params?: Readonly<Record<string, any>> | undefined;
  /** Default 30,000. Infinity turns timeouts off. */
  messageTimeoutMs?: number | undefined;
  /**
   * How long a worker process may take to connect, and a thread to load the topology's module. `open` has no deadline.
   * Default 120,000, times the threads for each core if that is more than one.
   */
  loadTimeoutMs?: number | undefined;
  /** Tracked tuples in flight per spout task. Default 'auto'. */
  maxSpoutPending?: number | 'auto' | undefined;
  /** From 4,096 to 1 GiB, rounded up to a power of two. Default 1 MiB, and less with more than 8 threads. */
  ringBytes?: number | undefined;
  /** The same on every edge, whatever the size of the rings. Default 16 MiB, at most 1 GiB. */
  maxTupleBytes?: number | undefined;
  /** What one task may emit while `full`. Past it, `emit` throws. Default 256 MiB. */
  maxOverflowBytes?: number | undefined;
  /** The most that a call's request, and its replies together, may weigh. Default 4 MiB. */
  maxCallBytes?: number | undefined;
  /** What an idle executor does. Default 'adaptive'. */
  wait?: WaitStrategy | undefined;
  transport?: TransportOptions | undefined;
  limits?: LimitOptions | undefined;
  /** Default: warnings and errors are printed on standard error. */
  logger?: Logger | undefined;
  /** On the host. Takes each tuple's or tick's failure that would otherwise end the run, and the run goes on. */
  onFailure?: ((failure: Failure) => void) | undefined;
}

/** What a rebalance can change. What it leaves out stays as it is. */
export type Change = Pick<Options, 'parallelism' | 'threads' | 'workers'>;

export interface LimitOptions {
  /** The CPU time of each of the `workers`, in cores, from 0.01. It takes a cgroup that this process may write. */
  cpus?: number | undefined;
  /** All the memory of each of the `workers`, with no swap. Past it, the kernel kills the worker. Through cgroups. */
  memoryBytes?: number | undefined;
  /** For each thread's heap. */
  heapBytes?: number | undefined;
}

export interface ResolvedOptions {
  readonly settings: Settings;
  readonly logger: Logger | null;
  readonly onFailure: ((failure: Failure) => void) | null;
}

const MIB = 2 ** 20;
const ALL_RINGS_BYTES = 64 * MIB;
const LEAST_DEFAULT_RING_BYTES = 64 * 1024;

/**
 * Lays the options of `start` over the topology's `defaults`, and fills in the rest. Throws INVALID_OPTION.
 * `hostWorks` says that the host feeds or reads the topology, and so needs a core of its own.
 */
export function resolveSettings(defaults: unknown, options: unknown, hostWorks = false): ResolvedOptions {
  const under = checkOptions(defaults, "the topology's defaults");
  const over = checkOptions(options, null);
  const given = merge(under, over);
  const workers = given.workers ?? 0;
  const peers = resolvePeers(given.peers, given.index, workers);
  const { cpus = null, memoryBytes = null, heapBytes = null } = merge(under.limits, over.limits);
  const limits = { cpus, memoryBytes, heapBytes };
  const transport = merge(under.transport, over.transport);
  const sizing = {
    threads: given.threads ?? null,
    ringBytes: given.ringBytes ?? null,
    cores: usableCores(),
    hostWorks,
  };
  const settings: Settings = {
    ...sized(sizing, workers, { peers, limits }),
    peers,
    index: given.index ?? 0,
    parallelism: merge(under.parallelism, over.parallelism),
    params: cloneParams(merge(under.params, over.params)),
    hasParams: over.params !== undefined,
    messageTimeoutMs: given.messageTimeoutMs ?? 30_000,
    loadTimeoutMs: given.loadTimeoutMs ?? null,
    maxSpoutPending: given.maxSpoutPending ?? 'auto',
    maxTupleBytes: given.maxTupleBytes ?? DEFAULT_MAX_TUPLE_BYTES,
    maxOverflowBytes: given.maxOverflowBytes ?? 256 * MIB,
    maxCallBytes: given.maxCallBytes ?? 4 * MIB,
    wait: given.wait ?? 'adaptive',
    transport: resolveTransport(transport),
    waivesSecret: transport.secret === false,
    limits,
  };
  checkLimitsApply(settings);
  return { settings, logger: given.logger ?? null, onFailure: given.onFailure ?? null };
}

/** Throws INVALID_OPTION. Threads that were left to their default are divided among the new number of workers. */
export function changeSettings(settings: Settings, change: Change): Settings {
  const { threads, workers = settings.workers, parallelism } = change;
  const { peers } = settings;
  if (peers !== null && change.workers !== undefined)
    throw invalidOption('A rebalance cannot change workers among peers, since someone else starts them');
  // Peers have agreed on a number, which may not be the one that this was given.
  const kept = peers === null ? settings.given.threads : settings.threads;
  const changed = {
    ...settings,
    ...sized({ ...settings.given, threads: threads ?? kept }, workers, settings),
    parallelism: merge(settings.parallelism, parallelism),
  };
  checkLimitsApply(changed);
  return changed;
}

/** The settings that depend on the numbers of threads and workers. */
function sized(given: Given, workers: number, { peers, limits: { cpus } }: Pick<Settings, 'peers' | 'limits'>) {
  const coresPerWorker = (given.cores - (given.hostWorks ? 1 : 0)) / Math.max(1, workers);
  const wanted = given.threads ?? defaultThreads(Math.min(coresPerWorker, cpus ?? Infinity));
  // A worker's main thread keeps its connections, and so runs none of the user's code.
  const threads = workers > 0 || peers !== null ? Math.max(1, wanted) : wanted;
  return {
    given,
    threads,
    workers,
    // With less than a core for each thread, spinning would spend the quota that the work needs.
    cores: cpus === null ? given.cores : Math.min(given.cores, cpus * workers),
    ringBytes: given.ringBytes
      ? 2 ** Math.ceil(Math.log2(given.ringBytes))
      : defaultRingBytes(threads * Math.max(1, workers, peers?.length ?? 0)),
  };
}

function checkLimitsApply({ limits, threads, workers, peers }: Settings): void {
  if (limits.heapBytes !== null && threads === 0) {
    throw invalidOption(
      'The option limits.heapBytes is for threads, and with threads: 0 there are none. Use at least one',
    );
  }
  const name = (['cpus', 'memoryBytes'] as const).find((limit) => limits[limit] !== null);
  if (name === undefined || workers > 0) return;
  throw invalidOption(
    `The option limits.${name} is for the worker processes that the host starts, and ` +
      (peers === null
        ? 'with workers: 0 there are none. Use at least one'
        : 'it starts no peer. Set the limit where each peer is started, such as in its container or systemd unit'),
  );
}

/** By key, where undefined is not given. It defines each key, so `__proto__` is a key like any other. */
function merge<T extends object>(under: T | undefined, over: T | undefined): T {
  const entries = [...Object.entries(under ?? {}), ...Object.entries(over ?? {})];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as T;
}

/** Each thread has a ring to every other, so their number grows with the square of the threads. */
function defaultRingBytes(threads: number): number {
  const rings = Math.max(1, threads * (threads - 1));
  const shareBytes = 2 ** Math.floor(Math.log2(ALL_RINGS_BYTES / rings));
  return Math.min(MIB, Math.max(LEAST_DEFAULT_RING_BYTES, shareBytes));
}
