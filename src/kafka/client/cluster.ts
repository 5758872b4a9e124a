import { setTimeout as sleep } from 'node:timers/promises';
import type { API } from '@platformatic/kafka';
import { apiVersionsV3, metadataV12 } from '@platformatic/kafka/apis';
import type { Address } from '../../base/settings.js';
import { addressesIn, type KafkaConnection } from '../connection-options.js';
import { Connections, type Lane } from './connections.js';
import { check, codeOf, isRetriable, KafkaError, refusal } from './errors.js';
import { UNKNOWN_EPOCH } from './record-apis.js';

export const NO_LEADER = -1;

/** A topic that was made a moment ago, or a broker that is starting, gets this long. */
const OPENING_PATIENCE_MS = 2000;
const OPENING_PAUSE_MS = 200;
/** A broker that is cut off from its controller goes on answering, with what it last heard. So none is asked for ever. */
const FAVOUR_MS = 30_000;

type Described = metadataV12.MetadataResponse['topics'][number];

/** By partition. */
interface Leadership {
  readonly topicId: string;
  readonly leaders: readonly number[];
  readonly epochs: readonly number[];
}

/** What one task knows of the brokers, and of who leads each partition. */
export class Cluster {
  private readonly topics = new Map<string, Leadership>();
  private readonly brokers = new Map<number, Address>();
  private readonly seeds: readonly Address[];
  /** The last to answer a request that any broker can. */
  private favourite: Address[] = [];
  private favouredAt = performance.now();
  private turns = 0;
  private refreshing: Promise<unknown> | null = null;
  readonly connections: Connections;

  private constructor(options: KafkaConnection) {
    this.seeds = addressesIn(options.brokers);
    this.connections = new Connections(options);
  }

  /** Rejects unless a broker answers, and has these topics. */
  static async open(options: KafkaConnection, topics: readonly string[], signal: AbortSignal): Promise<Cluster> {
    const cluster = new Cluster(options);
    const close = () => cluster.connections.close();
    signal.addEventListener('abort', close);
    try {
      await cluster.meet(topics);
      return cluster;
    } catch (error) {
      close();
      if (codeOf(error) === 'UNREACHABLE') (error as Error).message += '. Check the options brokers, tls and sasl';
      throw error;
    } finally {
      signal.removeEventListener('abort', close);
    }
  }

  /** The id of each partition's leader. Empty for a topic that has not been found. */
  leadersOf(topic: string): readonly number[] {
    return this.topics.get(topic)?.leaders ?? [];
  }

  leaderOf({ topic, index }: { readonly topic: string; readonly index: number }): number {
    return this.leadersOf(topic)[index] ?? NO_LEADER;
  }

  /** Sends a request to the leader with this id. */
  async ask<Args extends unknown[], Response>(leader: number, lane: Lane, api: API<Args, Response>, ...args: Args) {
    const address = this.brokers.get(leader);
    if (address) return this.connections.request(address, lane, api, args);
    throw new KafkaError('LEADER_NOT_AVAILABLE', 'A partition has no leader, as its brokers are down', true);
  }

  /** Tries one broker after another. */
  async askAny<Args extends unknown[], Response>(api: API<Args, Response>, ...args: Args): Promise<Response> {
    const all = [...this.favourite, ...this.seeds, ...this.brokers.values()];
    const reasons: string[] = [];
    for (const address of new Map(all.map((one) => [`${one.host}:${one.port}`, one])).values()) {
      try {
        const response = await this.connections.request(address, 'control', api, args);
        this.favourite = [address];
        return response;
      } catch (error) {
        if (!isRetriable(error)) throw error;
        reasons.push(error.message);
      }
    }
    throw new KafkaError('UNREACHABLE', reasons.join('. '), true);
  }

  /** Learns of these topics, and returns an error for each that cannot be had. It never creates one. */
  async lookUp(names: readonly string[]): Promise<KafkaError[]> {
    const { brokers, topics } = await this.askAny(metadataV12.api, [...names], false, false);
    for (const { nodeId, host, port } of brokers) this.brokers.set(nodeId, { host, port });
    if (brokers.length > 0 && performance.now() - this.favouredAt >= FAVOUR_MS) {
      this.favourite = [brokers.toSorted((one, other) => one.nodeId - other.nodeId)[this.turns++ % brokers.length]];
      this.favouredAt = performance.now();
    }
    return topics.flatMap((topic) => {
      const name = topic.name as string;
      if (topic.errorCode !== 0) return topicError(name, topic.errorCode);
      this.topics.set(name, newestOf(this.topics.get(name), topic));
      return [];
    });
  }

  /** Looks all its topics up again. If that fails, what it knew stays, and the next request that needs more says so. */
  refresh(): Promise<unknown> {
    this.refreshing ??= this.lookUp([...this.topics.keys()])
      .catch(() => {})
      .finally(() => (this.refreshing = null));
    return this.refreshing;
  }

  private async meet(topics: readonly string[]): Promise<void> {
    for (const deadline = performance.now() + OPENING_PATIENCE_MS; ; await sleep(OPENING_PAUSE_MS)) {
      try {
        await this.checkVersion();
        const [problem] = await this.lookUp(topics);
        if (problem) throw problem;
        return;
      } catch (error) {
        if (!isRetriable(error) || performance.now() > deadline) throw error;
      }
    }
  }

  /** Of the requests that we send, Metadata's version is the latest. */
  private async checkVersion(): Promise<void> {
    const { errorCode, apiKeys } = await this.askAny(apiVersionsV3.api, 'waterspout', '0');
    check(errorCode, 'list its versions');
    const { key, version } = metadataV12.api;
    if (apiKeys.some(({ apiKey, maxVersion }) => apiKey === key && maxVersion >= version)) return;
    throw new KafkaError('UNSUPPORTED_VERSION', 'This broker is too old: waterspout/kafka needs Kafka 3.1 or later');
  }
}

/** Brokers hear of changes at different times, and one that is behind must not take us back. */
function newestOf(known: Leadership | undefined, { topicId, partitions }: Described): Leadership {
  const [leaders, epochs] = known?.topicId === topicId ? [[...known.leaders], [...known.epochs]] : [[], []];
  for (const { partitionIndex: index, leaderId, leaderEpoch } of partitions) {
    if (leaderEpoch !== UNKNOWN_EPOCH && leaderEpoch < epochs[index]) continue;
    leaders[index] = leaderId;
    epochs[index] = leaderEpoch;
  }
  return { topicId, leaders, epochs };
}

function topicError(name: string, errorCode: number): KafkaError {
  const error = refusal(errorCode, `describe the topic "${name}"`);
  if (error.code === 'UNKNOWN_TOPIC_OR_PARTITION') error.message = `Kafka has no topic "${name}". Create it first`;
  return error;
}
