import { listOffsetsV7 } from '@platformatic/kafka/apis';
import { messageOf } from '../../base/preview.js';
import type { Context } from '../../index.js';
import type { Cluster } from '../client/cluster.js';
import { check, codeOf, KafkaError, placeOf, refusal } from '../client/errors.js';
import { Outage } from '../client/outage.js';
import {
  byTopic,
  CONSUMER,
  type FetchResponse,
  fetchApi,
  READ_COMMITTED,
  UNKNOWN_EPOCH,
} from '../client/record-apis.js';
import { offsetAfter, RecordCursor } from '../records/record-cursor.js';
import type { Holdings } from './holdings.js';
import { NO_OFFSET } from './offset-tracker.js';
import type { Partition } from './partition.js';
import type { ConsumerSettings } from './settings.js';

/** What ListOffsets takes in place of a time. */
const TIMES = { earliest: -2n, latest: -1n };

/** Keeps one fetch under way to each broker that leads a partition of ours, as long as there is room. */
export class Fetcher {
  /** The brokers that have a loop. */
  private readonly leaders = new Map<number, Outage>();
  private readonly firstCounts: ReadonlyMap<string, number>;
  private fetches = 0;

  constructor(
    private readonly settings: ConsumerSettings,
    private readonly context: Context,
    private readonly cluster: Cluster,
    private readonly holdings: Holdings,
    private readonly onFatal: (error: unknown) => void,
  ) {
    this.firstCounts = new Map(settings.topics.map((topic) => [topic, cluster.leadersOf(topic).length]));
  }

  /** The longest that any leader has been failing. */
  get outageMs(): number {
    return Math.max(0, ...Array.from(this.leaders.values(), ({ durationMs }) => durationMs));
  }

  /** Call it when partitions or their leaders may have changed. */
  review(): void {
    for (const partition of this.holdings.partitions) {
      const leader = this.cluster.leaderOf(partition);
      if (!this.leaders.has(leader)) this.follow(leader).catch(this.onFatal);
    }
  }

  private async follow(leader: number): Promise<void> {
    const { holdings, cluster } = this;
    const outage = new Outage(this.context, this.settings.maxOutageMs);
    this.leaders.set(leader, outage);
    for (;;) {
      const partitions = holdings.partitions.filter((partition) => cluster.leaderOf(partition) === leader);
      if (partitions.length === 0) break;
      try {
        await this.step(leader, partitions);
        outage.end();
      } catch (error) {
        await outage.endure(error);
        await cluster.refresh();
        this.review();
      }
    }
    this.leaders.delete(leader);
  }

  private async step(leader: number, partitions: Partition[]): Promise<void> {
    const { holdings } = this;
    const unplaced = partitions.filter(({ fetchFrom }) => fetchFrom === NO_OFFSET);
    if (unplaced.length > 0) return this.place(leader, unplaced);
    if (holdings.hasRoom) return this.fetch(leader, partitions);
    // The task also rings now and then, so that lag stays true while nothing is fetched.
    await holdings.room.wait();
    if (holdings.hasRoom) return;
    for (const [partition, end] of await this.list(leader, partitions, () => 'latest')) partition.end = end;
  }

  /** A partition that was added while we ran is read from its start, whatever `from` says. */
  private async place(leader: number, partitions: readonly Partition[]): Promise<void> {
    const startOf = ({ topic, index }: Partition) =>
      index < (this.firstCounts.get(topic) ?? 0) ? this.settings.from : 'earliest';
    for (const [partition, offset] of await this.list(leader, partitions, startOf)) {
      if (partition.fetchFrom === NO_OFFSET) partition.fetchNextFrom(offset);
    }
  }

  private async fetch(leader: number, partitions: Partition[]): Promise<void> {
    // The broker fills a response in the order asked.
    partitions.sort((one, other) => one.servedAt - other.servedAt);
    const asked = new Map(partitions.map((partition) => [partition, partition.fetchFrom]));
    const wanted = partitions.map(({ topic, index, fetchFrom }) => ({ topic, index, fetchFrom }));
    const response = await this.cluster.ask(leader, 'records', fetchApi, wanted);
    check(response.errorCode, 'fetch records');
    const problems: [Partition, KafkaError][] = [];
    for (const fetched of response.partitions) {
      const partition = this.holdings.find(fetched.topic, fetched.index);
      // Meanwhile it may have been lost, or fetched from a new leader.
      if (partition === undefined || asked.get(partition) !== partition.fetchFrom) continue;
      if (fetched.errorCode === 0) this.receive(partition, fetched);
      else problems.push([partition, refusal(fetched.errorCode, `read ${placeOf(partition)}`)]);
    }
    for (const [partition, problem] of problems) {
      if (problem.code !== 'OFFSET_OUT_OF_RANGE') throw problem;
      await this.recover(leader, partition);
    }
  }

  private receive(partition: Partition, { batches, aborted, lastStableOffset }: FetchResponse['partitions'][0]): void {
    partition.end = lastStableOffset;
    let nextOffset: number;
    try {
      nextOffset = offsetAfter(batches);
    } catch (error) {
      throw unreadable(partition, error);
    }
    const hasRecords = nextOffset > partition.fetchFrom;
    // One with nothing to read must not stay at the front: its whole topic would be asked for first, every time.
    if (hasRecords || partition.fetchFrom >= lastStableOffset) partition.servedAt = ++this.fetches;
    if (!hasRecords) return;
    this.holdings.receive(partition, new RecordCursor(batches, partition.fetchFrom, aborted), nextOffset);
  }

  private async recover(leader: number, partition: Partition): Promise<void> {
    const { group, skipDeleted } = this.settings;
    const { fetchFrom } = partition;
    const first = (await this.list(leader, [partition], () => 'earliest')).get(partition);
    if (first === undefined || partition.fetchFrom !== fetchFrom) return;
    const problem =
      first > fetchFrom
        ? `Kafka deleted offsets ${fetchFrom} to ${first - 1} of ${placeOf(partition)} before group "${group}" read them`
        : `Group "${group}" is at offset ${fetchFrom}, past the end of ${placeOf(partition)}, which was cut or made anew`;
    if (first <= fetchFrom || !skipDeleted) {
      const advice = `To go on, reset the group's offsets${first > fetchFrom ? ' or set skipDeleted' : ''}`;
      throw new KafkaError('OFFSET_OUT_OF_RANGE', `${problem}. ${advice}`);
    }
    this.context.log.warn({}, problem);
    this.context.counter('kafka_skipped_offsets').add(first - fetchFrom);
    partition.fetchNextFrom(first);
  }

  /** The first or last offset of each of these that is still ours. */
  private async list(
    leader: number,
    partitions: readonly Partition[],
    endOf: (partition: Partition) => keyof typeof TIMES,
  ): Promise<Map<Partition, number>> {
    const topics = byTopic(partitions).map(([name, own]) => ({
      name,
      partitions: own.map((partition) => ({
        partitionIndex: partition.index,
        currentLeaderEpoch: UNKNOWN_EPOCH,
        timestamp: TIMES[endOf(partition)],
      })),
    }));
    const response = await this.cluster.ask(leader, 'records', listOffsetsV7.api, CONSUMER, READ_COMMITTED, topics);
    const offsets = new Map<Partition, number>();
    for (const { name: topic, partitions: listed } of response.topics) {
      for (const { partitionIndex: index, errorCode, offset } of listed) {
        check(errorCode, `list the offsets of ${placeOf({ topic, index })}`);
        const partition = this.holdings.find(topic, index);
        if (partition) offsets.set(partition, Number(offset));
      }
    }
    return offsets;
  }
}

export function unreadable(partition: Partition, error: unknown): KafkaError {
  return new KafkaError(codeOf(error) ?? 'CORRUPT_MESSAGE', `Cannot read ${placeOf(partition)}: ${messageOf(error)}`);
}
