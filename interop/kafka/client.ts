// Kafka's own Java client, which writes the tests' input and checks their output.

import { Jvm } from './jvm.js';

/** Bytes are Latin-1 text. */
export interface Stored {
  readonly partition: number;
  readonly offset: number;
  readonly timestamp: number;
  readonly key: string | null;
  readonly value: string | null;
  readonly headers: readonly (readonly [string, string | null])[];
}

export interface Batch {
  readonly records: readonly Partial<Stored>[];
  /** Makes it a transaction. */
  readonly end?: 'commit' | 'abort';
}

export interface Findings {
  readonly expected: number;
  readonly missing: number;
  readonly duplicates: number;
  /** In the wrong topic or partition, or changed. */
  readonly wrong: number;
  /** First seen after a later order of their customer. */
  readonly outOfOrder: number;
}

type Config = Readonly<Record<string, string | number>>;
type Reply = { id: number; result?: unknown; error?: string };

/** The topics that a proxy routes orders to. */
export function outputsOf(prefix: string): string[] {
  return ['eu', 'us', 'asia', 'dead'].map((name) => `${prefix}-${name}`);
}

export class JavaClient {
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private calls = 0;

  private constructor(private readonly jvm: Jvm) {
    jvm.lines.on('line', (line) => {
      const reply: Reply = JSON.parse(line);
      this.waiting.get(reply.id)?.(reply);
      this.waiting.delete(reply.id);
    });
  }

  static async start(brokers: string, jvmFlags: readonly string[]): Promise<JavaClient> {
    return new JavaClient(await Jvm.start('Client', [brokers], jvmFlags));
  }

  stop(): Promise<void> {
    return this.jvm.stop();
  }

  create(topic: string, partitions = 1, config: Config = {}, replicas = 1): Promise<void> {
    return this.call('create', { topic, count: partitions, config, replicas });
  }

  grow(topic: string, partitions: number): Promise<void> {
    return this.call('grow', { topic, count: partitions });
  }

  delete(topics: readonly string[]): Promise<void> {
    return this.call('delete', { topics });
  }

  /** In its first partition, as retention would. */
  deleteBefore(topic: string, offset: number): Promise<void> {
    return this.call('deleteBefore', { topic, offset });
  }

  /** The sum of their end offsets. */
  size(topics: readonly string[]): Promise<number> {
    return this.call('size', { topics });
  }

  /** By partition, with -1 for none. */
  committed(group: string, topic: string): Promise<number[]> {
    return this.call('committed', { group, topic });
  }

  /** Gives each record's partition. */
  write(topic: string, records: Batch['records'], config: Config = {}): Promise<number[]> {
    return this.call('write', { topic, batches: [{ records }], config });
  }

  transact(topic: string, batches: readonly Batch[]): Promise<number[]> {
    return this.call('write', { topic, batches, config: { 'transactional.id': topic } });
  }

  read(topic: string): Promise<Stored[]> {
    return this.call('read', { topic });
  }

  /** Joins the group, and leaves it once it has read and committed at least `count` records. */
  readAsMember(topic: string, group: string, count: number): Promise<Stored[]> {
    return this.call('readAsMember', { topic, group, count });
  }

  /** With ids that begin at `from`. One in 10,000 is not valid JSON. */
  writeOrders(topic: string, count: number, pace: { from?: number; perSecond?: number } = {}): Promise<void> {
    return this.call('writeOrders', { topic, count, ...pace });
  }

  /** Reads `outputsOf(outputs)`. With a group, only the orders that it has committed are expected. */
  auditOrders(topic: string, count: number, outputs: string, group?: string): Promise<Findings> {
    return this.call('auditOrders', { topic, count, outputs, group });
  }

  /** Sends orders one by one, and gives the milliseconds until each is read from `outputsOf(topic)`. */
  timeOrders(topic: string, count: number, perSecond: number): Promise<number[]> {
    return this.call('timeOrders', { topic, count, perSecond });
  }

  private async call<Result>(call: string, fields: object): Promise<Result> {
    const id = this.calls++;
    this.jvm.child.stdin.write(`${JSON.stringify({ id, call, ...fields })}\n`);
    const reply = await Promise.race([new Promise<Reply>((resolve) => this.waiting.set(id, resolve)), this.jvm.exited]);
    if (reply instanceof Error) throw reply;
    if (reply.error !== undefined) throw new Error(`Java's ${call} failed: ${reply.error}`);
    return reply.result as Result;
  }
}
