export type WaitStrategy = 'adaptive' | 'spin' | 'park';

/** The options of a run, checked and with every default filled in. Plain data, so it crosses threads. */
export interface Settings {
  readonly threads: number;
  /** What the process may use, after affinity and any CPU quota. It can be a fraction. */
  readonly cores: number;
  readonly parallelism: Readonly<Record<string, number>>;
  readonly params: Readonly<Record<string, unknown>>;
  readonly messageTimeoutMs: number;
  readonly maxSpoutPending: number | 'auto';
  /** A power of two. */
  readonly ringBytes: number;
  readonly maxTupleBytes: number;
  readonly maxOverflowBytes: number;
  readonly wait: WaitStrategy;
}

export type LogLevel = 'debug' | 'info' | 'warn' | 'error';
export type Logger = Record<LogLevel, (fields: object, message: string) => void>;
