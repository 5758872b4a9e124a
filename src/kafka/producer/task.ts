import { compressionsAlgorithms } from '@platformatic/kafka';
import type { BoltContext, BoltOut, None } from '../../index.js';
import type { KafkaBoltOptions } from '../bolt.js';
import { Cluster } from '../client/cluster.js';
import { recordOf } from './outgoing.js';
import { type Delivery, Sender } from './sender.js';
import { Topics } from './topics.js';

type Options<T> = KafkaBoltOptions<T> & { readonly deliveryTimeoutMs: number };
type OutOf = (index: number) => BoltOut<None, None>;

const ACKS = { all: -1, leader: 1 };
/** This is how new partitions are found. */
const METADATA_MS = 30_000;

/** One task of `kafkaBolt`. It holds each input until the broker has answered for its record. */
export class ProducerTask<T> {
  private readonly topics: Topics;
  private readonly sender: Sender;
  private readonly timer: NodeJS.Timeout;

  static async open<T>(options: Options<T>, context: BoltContext<unknown>): Promise<ProducerTask<T>> {
    const { topic, acks = 'all', idempotent = acks === 'all', compression = 'none' } = options;
    const delivery = {
      acks: ACKS[acks],
      isIdempotent: idempotent,
      compression: compressionsAlgorithms[compression],
      timeoutMs: options.deliveryTimeoutMs,
    };
    const cluster = await Cluster.open(options, typeof topic === 'string' ? [topic] : [], context.signal);
    return new ProducerTask(options, cluster, delivery, context);
  }

  private constructor(
    private readonly options: Options<T>,
    private readonly cluster: Cluster,
    delivery: Delivery,
    context: BoltContext<unknown>,
  ) {
    this.topics = new Topics(context, cluster, options.batch?.maxSize ?? Infinity, delivery.timeoutMs);
    this.sender = new Sender(delivery, context, cluster);
    this.timer = setInterval(() => cluster.refresh(), METADATA_MS);
  }

  /** While a promise that it returns is pending, the engine gives it no more. That keeps order, and slows the source. */
  executeBatch(tuples: readonly T[], outOf: OutOf): Promise<void> | undefined {
    return this.take(tuples, outOf, 0);
  }

  close(): void {
    clearInterval(this.timer);
    this.cluster.connections.close();
  }

  private take(tuples: readonly T[], outOf: OutOf, from: number): Promise<void> | undefined {
    const { options, topics, sender } = this;
    const [timestamp, now] = [Date.now(), performance.now()];
    for (let index = from; index < tuples.length; index++) {
      const tuple = tuples[index];
      const input = outOf(index).hold();
      try {
        const topic = typeof options.topic === 'string' ? options.topic : options.topic(tuple);
        if (!topics.has(topic)) {
          sender.pump();
          return topics.lookUp(topic).then(() => this.take(tuples, outOf, index));
        }
        const record = recordOf(options, tuple, timestamp);
        sender.add(topics.queueFor(topic, record, options.partition?.(tuple)), record, input, now);
      } catch (error) {
        input.fail(error);
      }
    }
    sender.pump();
    return sender.hasRoom ? undefined : this.untilRoom();
  }

  private async untilRoom(): Promise<void> {
    while (!this.sender.hasRoom) await this.sender.progress.wait();
  }
}
