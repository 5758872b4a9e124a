export const DEFAULT_MAX_TUPLE_BYTES = 16 * 2 ** 20;

export type WaitStrategy = 'adaptive' | 'spin' | 'park';

/** The options of a run, checked and with every default filled in. Plain data, so it crosses threads. */
export interface Settings {
  /** In each worker. */
  readonly threads: number;
  /** Processes that the host starts. */
  readonly workers: number;
  readonly peers: readonly Address[] | null;
  /** Which of the peers this process is. 0 without any. */
  readonly index: number;
  /** What the process may use, after affinity and any CPU quota. It can be a fraction. */
  readonly cores: number;
  /** The options as they were given, for those whose defaults depend on what a rebalance can change. */
  readonly given: Given;
  readonly parallelism: Readonly<Record<string, number>>;
  readonly params: Readonly<Record<string, unknown>>;
  /** `start` itself was given the option, if only an empty one. */
  readonly hasParams: boolean;
  readonly messageTimeoutMs: number;
  /** Null for the default, which depends on the plan. */
  readonly loadTimeoutMs: number | null;
  readonly maxSpoutPending: number | 'auto';
  /** A power of two. */
  readonly ringBytes: number;
  readonly maxTupleBytes: number;
  readonly maxOverflowBytes: number;
  readonly maxCallBytes: number;
  readonly wait: WaitStrategy;
  readonly transport: TransportSettings;
  /** `transport.secret` was false, and not just left out. */
  readonly waivesSecret: boolean;
  readonly limits: Limits;
}

export interface Given {
  readonly threads: number | null;
  readonly ringBytes: number | null;
  /** The cores that the process may use, before `limits`. */
  readonly cores: number;
  /** The host feeds or reads the topology, and so needs a core of its own. */
  readonly hostWorks: boolean;
}

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Null is no limit. */
export interface Limits {
  readonly cpus: number | null;
  readonly memoryBytes: number | null;
  readonly heapBytes: number | null;
}

/** How TCP links behave. */
export interface TransportSettings {
  readonly batchBytes: number;
  /** The kernel's buffers for each socket. Null leaves them to its own tuning. */
  readonly bufferBytes: number | null;
  readonly flushIntervalMs: number;
  readonly sendThreads: number;
  readonly receiveThreads: number;
  /** A link that has heard nothing for this long is dead. */
  readonly heartbeatTimeoutMs: number;
  readonly secret: string | null;
}

export type LogLevel = 'debug' | 'info' | 'warn' | 'error';
export type Logger = Record<LogLevel, (fields: object, message: string) => void>;
