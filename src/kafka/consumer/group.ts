import type { API } from '@platformatic/kafka';
import {
  findCoordinatorV4,
  heartbeatV4,
  joinGroupV7,
  leaveGroupV4,
  offsetCommitV8,
  offsetFetchV8,
  syncGroupV5,
} from '@platformatic/kafka/apis';
import type { Address } from '../../base/settings.js';
import type { SpoutContext } from '../../index.js';
import type { Cluster } from '../client/cluster.js';
import { type Lane, REBALANCE_TIMEOUT_MS } from '../client/connections.js';
import { check } from '../client/errors.js';
import { byTopic, UNKNOWN_EPOCH } from '../client/record-apis.js';
import {
  type Assignment,
  assignRanges,
  decodeAssignment,
  encodeAssignment,
  encodeSubscription,
  PROTOCOL,
  PROTOCOL_TYPE,
  topicsIn,
} from './assignment.js';
import type { Committed } from './holdings.js';
import type { ConsumerSettings } from './settings.js';

const GROUP_KEY = 0;

export interface Generation extends Assignment {
  readonly id: number;
}

/** The requests that one member makes of its group's coordinator. Each is tried once. */
export class Group {
  /** A task that replaces a lost one is the same member, so the group does not wait for the old session to end. */
  private memberId: string;
  private coordinator: Address | null = null;
  private joins = 0;
  private joining: Promise<unknown> | null = null;
  /** A successor with the same instance id is handed the old partitions, whatever topics it asks for. */
  private mayInherit: boolean;

  constructor(
    private readonly settings: ConsumerSettings,
    private readonly context: SpoutContext,
    private readonly cluster: Cluster,
  ) {
    this.memberId = typeof context.restored === 'string' ? context.restored : '';
    this.mayInherit = settings.instanceId !== null;
  }

  forgetCoordinator(): void {
    this.coordinator = null;
  }

  forgetMember(): void {
    this.memberId = '';
  }

  async join(): Promise<Generation> {
    const joining = this.joinOnce();
    this.joining = joining.catch(() => {});
    const generation = await joining;
    const { shares } = generation;
    const { topics } = this.settings;
    const fits = shares.length === topics.length && shares.every(({ topic }) => topics.includes(topic));
    const isStale = this.mayInherit && !fits;
    this.mayInherit = false;
    return isStale ? this.joinOnce() : generation;
  }

  async heartbeat({ id }: Generation): Promise<void> {
    const { errorCode } = await this.ask('control', heartbeatV4.api, ...this.as(id));
    check(errorCode, `keep us in group "${this.settings.group}"`);
  }

  async committed({ shares }: Generation): Promise<Committed[]> {
    const { group } = this.settings;
    const topics = shares.map(({ topic, indexes }) => ({ name: topic, partitionIndexes: [...indexes] }));
    const asked = [{ groupId: group, memberEpoch: UNKNOWN_EPOCH, topics }];
    const [found] = (await this.ask('control', offsetFetchV8.api, asked, true)).groups;
    check(found.errorCode, `give the offsets of group "${group}"`);
    return found.topics.flatMap(({ name: topic, partitions }) =>
      partitions.map(({ partitionIndex: index, committedOffset, errorCode }) => {
        check(errorCode, `give the offsets of group "${group}" in "${topic}"`);
        return { topic, index, offset: Number(committedOffset) };
      }),
    );
  }

  /** The coordinator refuses it if that generation is over, and that is all that stops a commit from going back. */
  async commit({ id }: Generation, offsets: readonly Committed[]): Promise<void> {
    const topics = byTopic(offsets).map(([name, own]) => ({
      name,
      partitions: own.map(({ index, offset }) => ({
        partitionIndex: index,
        committedOffset: BigInt(offset),
        committedLeaderEpoch: UNKNOWN_EPOCH,
      })),
    }));
    const response = await this.ask('control', offsetCommitV8.api, ...this.as(id), topics);
    for (const { name, partitions } of response.topics) {
      for (const { errorCode } of partitions) check(errorCode, `commit "${name}" for group "${this.settings.group}"`);
    }
  }

  /** A member with an instance id keeps its place, for its successor. */
  async leave(): Promise<void> {
    const { group, instanceId } = this.settings;
    if (instanceId !== null) return;
    // A first request to join is answered at once, with an id for which the whole group would wait a session.
    if (this.memberId === '') await this.joining;
    if (this.memberId !== '') await this.ask('control', leaveGroupV4.api, group, [{ memberId: this.memberId }]);
  }

  private async joinOnce(): Promise<Generation> {
    const { group, instanceId, sessionTimeoutMs, topics } = this.settings;
    const protocols = [{ name: PROTOCOL, metadata: encodeSubscription(topics, this.joins++) }];
    const member = [sessionTimeoutMs, REBALANCE_TIMEOUT_MS, this.memberId, instanceId] as const;
    const joined = await this.ask('joining', joinGroupV7.api, group, ...member, PROTOCOL_TYPE, protocols);
    if (joined.memberId) this.memberId = joined.memberId;
    this.context.checkpoint(this.memberId);
    check(joined.errorCode, `let us join group "${group}"`);
    const dealt = joined.leader === this.memberId ? await this.deal(joined.members) : [];
    const as = this.as(joined.generationId);
    const synced = await this.ask('joining', syncGroupV5.api, ...as, PROTOCOL_TYPE, PROTOCOL, dealt);
    check(synced.errorCode, `give us partitions in group "${group}"`);
    return { id: joined.generationId, ...decodeAssignment(synced.assignment) };
  }

  private as(generationId: number) {
    return [this.settings.group, generationId, this.memberId, this.settings.instanceId] as const;
  }

  private async deal(joined: joinGroupV7.JoinGroupResponse['members']) {
    const members = joined.map(({ memberId, groupInstanceId, metadata }) => ({
      memberId,
      instanceId: groupInstanceId ?? null,
      topics: topicsIn(metadata as Buffer),
    }));
    await this.cluster.lookUp([...new Set(members.flatMap(({ topics }) => topics))]);
    const countOf = (topic: string) => this.cluster.leadersOf(topic).length;
    return [...assignRanges(members, countOf)].map(([memberId, shares]) => ({
      memberId,
      assignment: encodeAssignment({ shares, counts: shares.map(({ topic }) => countOf(topic)) }),
    }));
  }

  private async ask<Args extends unknown[], Response>(lane: Lane, api: API<Args, Response>, ...args: Args) {
    this.coordinator ??= await this.findCoordinator();
    return this.cluster.connections.request(this.coordinator, lane, api, args);
  }

  private async findCoordinator(): Promise<Address> {
    const { group } = this.settings;
    const [found] = (await this.cluster.askAny(findCoordinatorV4.api, GROUP_KEY, [group])).coordinators;
    check(found.errorCode, `find the coordinator of group "${group}"`);
    return found;
  }
}
