import { initProducerIdV4 } from '@platformatic/kafka/apis';
import type { BoltContext } from '../../index.js';
import { Bell } from '../client/bell.js';
import type { Cluster } from '../client/cluster.js';
import { check, codeOf, isRetriable, type KafkaError, placeOf, refusal } from '../client/errors.js';
import { givenUp, Outage } from '../client/outage.js';
import { produceApi } from '../client/record-apis.js';
import type { OutgoingRecord } from '../records/batch-writer.js';
import type { Compression } from '../records/compression.js';
import type { Identity, Input, PartitionQueue } from './partition-queue.js';

export interface Delivery {
  /** As the protocol has it. */
  readonly acks: number;
  readonly isIdempotent: boolean;
  readonly compression: Compression;
  readonly timeoutMs: number;
}

const REQUEST_BYTES = 8 * 2 ** 20;
/** Past this, the bolt takes no more input. */
const QUEUE_BYTES = 16 * 2 ** 20;

/** While the thread is busy, requests are at least this far apart. */
const GATHERING_MS = 50;
/** Unless this many records have come. Holding more costs the collector and the caches more than a request does. */
const GATHERING_RECORDS = 1000;
/** A turn of the event loop that takes this long has had work to do. It is a loaded task's step, and more than a spin. */
const BUSY_TURN_MS = 0.25;

const TOO_LARGE_CODES = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE'];
const BAD_RECORD_CODES = [...TOO_LARGE_CODES, 'INVALID_RECORD', 'INVALID_TIMESTAMP'];
/** The broker has lost track of our sequence, and wrote nothing. */
const FORGOTTEN_CODES = ['OUT_OF_ORDER_SEQUENCE_NUMBER', 'UNKNOWN_PRODUCER_ID', 'INVALID_PRODUCER_EPOCH'];

/** Keeps one request under way to each broker. What comes meanwhile goes in the next, so batches grow with load. */
export class Sender {
  readonly progress = new Bell();
  private readonly emptied = new Bell();
  /** Those with batches, the longest waiting first. */
  private readonly waiting = new Set<PartitionQueue>();
  private readonly busyLeaders = new Set<number>();
  private readonly outages = new Map<PartitionQueue, Outage>();
  /** For the queues that have none. None of them has used it. */
  private identity: Identity | null = null;
  private hasHadWork = false;
  private isGathering = false;
  private gathered = 0;
  private sentAt = -Infinity;

  constructor(
    private readonly delivery: Delivery,
    private readonly context: BoltContext<unknown>,
    private readonly cluster: Cluster,
  ) {}

  get hasRoom(): boolean {
    let bytes = 0;
    for (const { weight } of this.waiting) bytes += weight;
    return bytes < QUEUE_BYTES;
  }

  add(queue: PartitionQueue, record: OutgoingRecord, input: Input, now: number): void {
    // No drain ends, and so the task is not closed, before the broker has answered.
    if (this.waiting.size === 0) this.context.waitUntil(this.emptied.wait());
    if (queue.batches.length === 0) this.waiting.add(queue);
    queue.append(record, input, now);
    this.hasHadWork = true;
    this.gathered++;
  }

  /** Sends all that can be sent, unless the thread is busy making more. A request costs as much as hundreds of records. */
  pump(): void {
    if (this.isGathering || this.context.signal.aborted) return;
    this.isGathering =
      this.hasHadWork && this.gathered < GATHERING_RECORDS && performance.now() - this.sentAt < GATHERING_MS;
    this.hasHadWork = false;
    if (!this.isGathering) {
      this.sendAll();
      return;
    }
    const turnAt = performance.now();
    setImmediate(() => {
      this.hasHadWork ||= performance.now() - turnAt >= BUSY_TURN_MS;
      this.isGathering = false;
      this.pump();
    });
  }

  private sendAll(): void {
    const requests = new Map<number, { queues: PartitionQueue[]; bytes: number }>();
    for (const queue of this.waiting) {
      const leader = this.cluster.leaderOf(queue);
      if (queue.isBusy || this.busyLeaders.has(leader)) continue;
      const request = requests.get(leader) ?? { queues: [], bytes: 0 };
      if (request.bytes >= REQUEST_BYTES) continue;
      request.queues.push(queue);
      request.bytes += queue.batches[0].writer.size;
      requests.set(leader, request);
    }
    for (const [leader, { queues }] of requests) void this.send(leader, queues);
  }

  private async send(leader: number, queues: readonly PartitionQueue[]): Promise<void> {
    this.sentAt = performance.now();
    this.gathered = 0;
    this.busyLeaders.add(leader);
    for (const queue of queues) queue.isBusy = true;
    const errorOf = await this.produce(leader, queues).catch((error) => () => error);
    this.busyLeaders.delete(leader);
    if (this.context.signal.aborted) return;
    for (const queue of queues) this.settle(queue, errorOf(queue));
    this.pump();
    this.progress.ring();
    if (this.waiting.size === 0) this.emptied.ring();
  }

  /** Gives a function from each queue to its error, or null. */
  private async produce(leader: number, queues: readonly PartitionQueue[]) {
    const { acks, compression, isIdempotent } = this.delivery;
    if (isIdempotent) this.identity ??= await this.newIdentity();
    const outgoing = queues.map((queue) => ({
      topic: queue.topic,
      index: queue.index,
      batch: queue.attempt(compression, this.identity),
    }));
    const { responses } = await this.cluster.ask(leader, 'records', produceApi, acks, outgoing);
    const answers = new Map(
      responses.flatMap(({ name, partitionResponses }) =>
        partitionResponses.map((one) => [`${name} ${one.index}`, one]),
      ),
    );
    return (queue: PartitionQueue): unknown => {
      const { errorCode = -1, errorMessage } = answers.get(`${queue.topic} ${queue.index}`) ?? {};
      if (errorCode === 0) return null;
      return refusal(errorCode, `write ${queue.batches[0].writer.size} bytes to ${placeOf(queue)}`, errorMessage);
    };
  }

  private async newIdentity(): Promise<Identity> {
    const granted = await this.cluster.askAny(initProducerIdV4.api, null, 0, -1n, -1);
    check(granted.errorCode, 'give us a producer id');
    return { producerId: granted.producerId, producerEpoch: granted.producerEpoch };
  }

  private settle(queue: PartitionQueue, error: unknown): void {
    const code = codeOf(error) ?? '';
    const [first] = queue.batches;
    if (error === null || code === 'DUPLICATE_SEQUENCE_NUMBER') {
      for (const input of queue.written().inputs) input.ack();
      this.outages.get(queue)?.end();
      this.outages.delete(queue);
    } else if (isRetriable(error) || FORGOTTEN_CODES.includes(code)) {
      if (!isRetriable(error)) this.restart(queue);
      if (this.retry(queue, error as KafkaError)) return;
    } else {
      // It may have been written after all. Other records under its sequence would then be dropped as copies of it.
      if (first.attempts > 1 || code === 'UNKNOWN_SERVER_ERROR') this.restart(queue);
      if (BAD_RECORD_CODES.includes(code) && first.inputs.length > 1) {
        if (TOO_LARGE_CODES.includes(code)) queue.shrink();
        queue.split();
      } else failFirst(queue, error);
    }
    queue.isBusy = false;
    this.waiting.delete(queue);
    if (queue.batches.length > 0) this.waiting.add(queue);
  }

  /** Fails the batches whose time is up. False if that is all of them. */
  private retry(queue: PartitionQueue, error: KafkaError): boolean {
    const { timeoutMs } = this.delivery;
    while (queue.batches.length > 0 && performance.now() - queue.batches[0].createdAt >= timeoutMs) {
      this.restart(queue);
      failFirst(queue, givenUp(error, timeoutMs));
    }
    if (queue.batches.length === 0) return false;
    const outage = this.outages.get(queue) ?? new Outage(this.context, Infinity);
    this.outages.set(queue, outage);
    outage
      .pause(error)
      .then(() => this.cluster.refresh())
      .then(
        () => {
          queue.isBusy = false;
          this.pump();
        },
        // The task is stopping.
        () => {},
      );
    return true;
  }

  private restart(queue: PartitionQueue): void {
    if (this.identity === queue.identity) this.identity = null;
    queue.restart();
  }
}

function failFirst(queue: PartitionQueue, error: unknown): void {
  for (const input of queue.shift().inputs) input.fail(error);
}
