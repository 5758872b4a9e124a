import type { Context } from '../../index.js';
import type { Cluster } from '../client/cluster.js';
import { Outage } from '../client/outage.js';
import { isTopicName, TOPIC_NAME } from '../connection-options.js';
import type { OutgoingRecord } from '../records/batch-writer.js';
import { badPart } from './outgoing.js';
import { PartitionQueue } from './partition-queue.js';
import { Partitioner } from './partitioner.js';

/** How long a topic that was not found is taken to be missing, before we ask again. */
const MISSING_MS = 1000;
const RECORD_OVERHEAD_BYTES = 8;

interface Topic {
  readonly partitioner: Partitioner;
  readonly queues: PartitionQueue[];
}

/** The topics that a task writes to. */
export class Topics {
  private readonly known = new Map<string, Topic>();
  private readonly missing = new Map<string, unknown>();

  constructor(
    private readonly context: Context,
    private readonly cluster: Cluster,
    private readonly maxRecords: number,
    private readonly timeoutMs: number,
  ) {}

  /** False if it must be looked up first. Throws if it cannot be had. */
  has(name: string): boolean {
    if (this.known.has(name)) return true;
    if (!isTopicName(name)) throw badPart('topic', TOPIC_NAME, name);
    if (this.missing.has(name)) throw this.missing.get(name);
    return false;
  }

  /** After this, `has` knows the answer. */
  async lookUp(name: string): Promise<void> {
    const problem = await this.ask(name).catch((error) => error);
    if (problem === undefined) {
      this.known.set(name, { partitioner: new Partitioner(Math.floor(Math.random() * 2 ** 16)), queues: [] });
      return;
    }
    this.missing.set(name, problem);
    setTimeout(() => this.missing.delete(name), MISSING_MS).unref();
  }

  queueFor(name: string, { key, value }: OutgoingRecord, chosen: number | undefined): PartitionQueue {
    const { partitioner, queues } = this.known.get(name) as Topic;
    const leaders = this.cluster.leadersOf(name);
    const index = chosen ?? partitioner.pick(key, RECORD_OVERHEAD_BYTES + (value?.length ?? 0), leaders);
    if (!Number.isInteger(index) || index < 0 || index >= leaders.length) {
      throw badPart('partition', `a whole number from 0 to ${leaders.length - 1} for "${name}"`, index);
    }
    queues[index] ??= new PartitionQueue(name, index, this.maxRecords);
    return queues[index];
  }

  /** Gives the broker's objection to the topic, if it has one. */
  private async ask(name: string): Promise<unknown> {
    if (this.cluster.leadersOf(name).length > 0) return undefined;
    for (const outage = new Outage(this.context, this.timeoutMs); ;) {
      try {
        return (await this.cluster.lookUp([name]))[0];
      } catch (error) {
        await outage.endure(error);
      }
    }
  }
}
