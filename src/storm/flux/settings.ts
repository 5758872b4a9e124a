// Storm's settings, and what each becomes here.

import type { Options } from '../../index.js';
import { toJson } from '../wire/json.js';
import type { Entry } from './entry.js';
import { textsOf } from './wrappers.js';

const STORMS_OWN = /^(?:topology|storm|nimbus|supervisor|worker|drpc|ui|task|logviewer|transactional|zmq|java)\./;
const NETTY = 'storm.messaging.netty';

/** A file's `config`, or a component's laid over that. It keeps track of which entries have been used. */
export class Settings {
  constructor(
    private readonly entries: ReadonlyMap<string, Entry>,
    private readonly unused = new Map<Entry, string>([...entries].map(([key, entry]) => [entry, key])),
  ) {}

  overlaidWith(own: ReadonlyMap<string, Entry>): Settings {
    for (const [key, entry] of own) this.unused.set(entry, key);
    return new Settings(new Map([...this.entries, ...own]), this.unused);
  }

  /** Those of Storm's own keys that nothing has asked for. Other keys are the user's, for the children to read. */
  get withoutEffect(): string[] {
    return [...new Set(this.unused.values())].filter((key) => STORMS_OWN.test(key));
  }

  runOptions(): Options {
    const workers = this.count('topology.workers', 1);
    const timesOut = this.take('topology.enable.message.timeouts')?.flag() ?? true;
    const timeoutMs = this.milliseconds('topology.message.timeout.secs');
    return {
      workers: workers === 1 ? 0 : workers,
      messageTimeoutMs: timesOut ? timeoutMs : Infinity,
      maxSpoutPending: this.maxSpoutPending(),
      transport: {
        batchBytes: this.count(`${NETTY}.transfer.batch.size`, 1),
        bufferBytes: this.count(`${NETTY}.buffer_size`, 1),
        receiveThreads: this.count(`${NETTY}.server_worker_threads`, 0),
        sendThreads: this.count(`${NETTY}.client_worker_threads`, 0),
        flushIntervalMs:
          this.count('topology.batch.flush.interval.millis', 0) ?? this.count(`${NETTY}.flush.check.interval.ms`, 0),
      },
    };
  }

  maxSpoutPending(): number | undefined {
    return this.count('topology.max.spout.pending', 0) || undefined;
  }

  /** `hint` is a component's `parallelism`. */
  tasks(numTasks: number | undefined, hint: number | undefined): number | undefined {
    const tasks = numTasks ?? this.count('topology.tasks', 1) ?? hint;
    return tasks && Math.min(tasks, this.count('topology.max.task.parallelism', 1) ?? tasks);
  }

  tickMs(): number | undefined {
    return (this.count('topology.tick.tuple.freq.secs', 0) ?? 0) * 1000 || undefined;
  }

  isTracked(): boolean {
    const key = 'topology.acker.executors';
    // Any other number of ackers has no effect, and is left to be named.
    return !this.entries.get(key)?.isGiven || this.entries.get(key)?.count(0) !== 0 || !this.take(key);
  }

  childOptions() {
    const env = this.take('topology.environment');
    return {
      timeoutMs:
        this.milliseconds('topology.subprocess.timeout.secs') ?? this.milliseconds('supervisor.worker.timeout.secs'),
      serializer: this.serializer(),
      env: env ? textsOf(env) : {},
    };
  }

  /** The `conf` of a child. */
  toJson(): string {
    const given = [...this.entries].map(([key, { value }]) => [key, value] as const);
    return toJson(new Map([['topology.message.timeout.secs', 30], ['topology.debug', false], ...given]));
  }

  private serializer(): 'json' | 'msgpack' {
    const entry = this.take('topology.multilang.serializer');
    if (entry === undefined || entry.text() === 'org.apache.storm.multilang.JsonSerializer') return 'json';
    if (/(?:MessagePack|Msgpack)Serializer$/i.test(entry.text())) return 'msgpack';
    throw entry.error(`is the Java class ${entry.text()}. Only JsonSerializer and MessagePackSerializer are built in`);
  }

  private milliseconds(key: string): number | undefined {
    const seconds = this.count(key, 1);
    return seconds && seconds * 1000;
  }

  private count(key: string, least: number): number | undefined {
    return this.take(key)?.count(least);
  }

  private take(key: string): Entry | undefined {
    const entry = this.entries.get(key);
    if (entry) this.unused.delete(entry);
    return entry?.isGiven ? entry : undefined;
  }
}
