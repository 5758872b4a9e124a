import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/preview.js';
import type { SpoutContext } from '../../index.js';
import type { Cluster } from '../client/cluster.js';
import { codeOf, isRetriable } from '../client/errors.js';
import { Outage, pause } from '../client/outage.js';
import { type Generation, Group } from './group.js';
import type { Holdings } from './holdings.js';
import type { Partition } from './partition.js';
import type { ConsumerSettings } from './settings.js';

/** How long a rebalance waits for the acks of what has been emitted. */
const SETTLING_MS = 5000;
const SETTLING_POLL_MS = 10;
/** Between the attempts at a commit that no other will follow. */
const LAST_COMMIT_PAUSES_MS = [0, 100, 400, 1000];
const REJOIN_CODES = ['REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID', 'MEMBER_ID_REQUIRED'];

/** Keeps a task in its group: joins, commits, beats, and hands partitions over in a rebalance. */
export class Membership {
  readonly outage: Outage;
  private readonly group: Group;
  /** Null when it is time to join. */
  private joined: Generation | null = null;
  /** The one that the holdings belong to. Commits name it, since the broker does not check who owns a partition. */
  private adopted: Generation | null = null;
  private hasHandedOver = true;

  constructor(
    private readonly settings: ConsumerSettings,
    private readonly context: SpoutContext,
    private readonly cluster: Cluster,
    private readonly holdings: Holdings,
    private readonly onAdopt: (lost: readonly Partition[]) => void,
  ) {
    this.outage = new Outage(context, settings.maxOutageMs);
    this.group = new Group(settings, context, cluster);
  }

  /** It only ever rejects: when the task stops, or with what ends the run. */
  async run(): Promise<never> {
    const { outage } = this;
    for (;;) {
      this.context.signal.throwIfAborted();
      try {
        await this.step();
        outage.end();
      } catch (error) {
        const code = codeOf(error) ?? '';
        if (code === 'UNKNOWN_MEMBER_ID') this.group.forgetMember();
        if (REJOIN_CODES.includes(code)) this.joined = null;
        else {
          this.group.forgetCoordinator();
          await outage.endure(error);
        }
      }
    }
  }

  async leave(): Promise<void> {
    await this.commitLast();
    // If it cannot be told, the group finds out when the session ends.
    await this.group.leave().catch(() => {});
  }

  private async step(): Promise<void> {
    const { joined } = this;
    if (joined === null) {
      if (!this.hasHandedOver) await this.handOver();
      this.context.signal.throwIfAborted();
      this.joined = await this.group.join();
    } else if (joined !== this.adopted) {
      await this.adopt(joined);
    } else {
      await pause(this.settings.beatMs, this.context.signal);
      await this.commit();
      await this.group.heartbeat(joined);
      if (this.hasNewPartitions(joined)) this.joined = null;
    }
  }

  private async handOver(): Promise<void> {
    const { holdings } = this;
    holdings.pause();
    const deadline = performance.now() + Math.min(SETTLING_MS, this.settings.sessionTimeoutMs / 2);
    while (holdings.partitions.some(({ offsets }) => offsets.hasPending) && performance.now() < deadline) {
      await pause(SETTLING_POLL_MS, this.context.signal);
    }
    await this.commitLast();
    this.hasHandedOver = true;
  }

  private async adopt(generation: Generation): Promise<void> {
    const [committed] = await Promise.all([this.group.committed(generation), this.cluster.refresh()]);
    this.context.signal.throwIfAborted();
    const lost = this.holdings.adopt(committed);
    this.adopted = generation;
    this.hasHandedOver = false;
    const partitions = committed.map(({ topic, index }) => `${topic}-${index}`);
    this.context.log.info({ generation: generation.id, partitions }, `Joined group "${this.settings.group}"`);
    this.onAdopt(lost);
  }

  private hasNewPartitions({ shares, counts }: Generation): boolean {
    return shares.some(({ topic }, place) => this.cluster.leadersOf(topic).length > counts[place]);
  }

  private async commit(): Promise<void> {
    const moved = this.holdings.partitions.filter(({ offsets, committed }) => offsets.committable > committed);
    if (this.adopted === null || moved.length === 0) return;
    const commits = moved.map(({ topic, index, offsets }) => ({ topic, index, offset: offsets.committable }));
    await this.group.commit(this.adopted, commits);
    moved.forEach((partition, place) => {
      partition.committed = commits[place].offset;
    });
  }

  private async commitLast(pausesMs: readonly number[] = LAST_COMMIT_PAUSES_MS): Promise<void> {
    try {
      await this.commit();
    } catch (error) {
      if (isRetriable(error) && pausesMs.length > 0) {
        this.group.forgetCoordinator();
        await sleep(pausesMs[0]);
        return this.commitLast(pausesMs.slice(1));
      }
      this.context.log.warn({}, `${messageOf(error)}. What was acked since the last commit may be read again`);
    }
  }
}
