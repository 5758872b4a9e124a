import { WaterspoutError } from '../../base/errors.js';
import type { Emit, Fields, None, SpoutContext, SpoutOut } from '../../index.js';
import { Cluster } from '../client/cluster.js';
import type { KafkaRecord } from '../record.js';
import type { RecordCursor } from '../records/record-cursor.js';
import type { KafkaSpoutOptions } from '../spout.js';
import { decoderOf } from './decoder.js';
import { Fetcher, unreadable } from './fetcher.js';
import { Gauges } from './gauges.js';
import { Holdings } from './holdings.js';
import { Membership } from './membership.js';
import { type Partition, RecordId } from './partition.js';
import { type ConsumerSettings, settingsOf } from './settings.js';

type Out = SpoutOut<Fields, None, unknown, KafkaRecord>;

/** Turns are short, so that bolts behind a grouping by partition all have work. */
const RECORDS_PER_TURN = 64;
const GAUGES_MS = 500;
/** This is how new partitions are found. */
const METADATA_MS = 5000;
/** A failing run gives its tasks 5 s to close. */
const LEAVING_MS = 3000;

/** One task of `kafkaSpout`. */
export class ConsumerTask {
  private readonly holdings = new Holdings();
  private readonly membership: Membership;
  private readonly gauges: Gauges;
  private readonly timers: NodeJS.Timeout[];
  private handedOn = 0;

  static async open(options: KafkaSpoutOptions, context: SpoutContext, out: Out): Promise<ConsumerTask> {
    if (context.restored !== undefined) context.checkpoint(context.restored);
    const settings = settingsOf(options, context.taskIndex);
    const cluster = await Cluster.open(options, settings.topics, context.signal);
    return new ConsumerTask(settings, context, cluster, decoderOf(options), out);
  }

  private constructor(
    settings: ConsumerSettings,
    context: SpoutContext,
    private readonly cluster: Cluster,
    private readonly decode: ReturnType<typeof decoderOf>,
    private readonly out: Out,
  ) {
    const { holdings } = this;
    const onFatal = (error: unknown) => out.end(error);
    this.gauges = new Gauges(context, holdings, settings.sessionTimeoutMs);
    const fetcher = new Fetcher(settings, context, cluster, holdings, onFatal);
    this.membership = new Membership(settings, context, cluster, holdings, (lost) => {
      this.gauges.showLag(lost);
      fetcher.review();
    });
    this.membership.run().catch(onFatal);
    const measure = () => {
      this.gauges.show(Math.max(fetcher.outageMs, this.membership.outage.durationMs));
      holdings.room.ring();
    };
    const findChanges = () => cluster.refresh().then(() => fetcher.review());
    this.timers = [setInterval(measure, GAUGES_MS), setInterval(findChanges, METADATA_MS)];
  }

  nextTuple(): Promise<void> | undefined {
    for (this.handedOn = 0; this.handedOn === 0 && !this.out.full;) {
      if (!this.holdings.takeTurn(this.emitSome)) return this.holdings.arrival.wait();
    }
    return undefined;
  }

  ack(id: unknown): void {
    (id as RecordId).partition.offsets.ack(id as RecordId);
    this.gauges.hasMoved = true;
  }

  activate(): void {
    this.gauges.isActive = true;
  }

  deactivate(): void {
    this.gauges.isActive = false;
    // A task cannot be moved while its `nextTuple` waits.
    this.holdings.arrival.ring();
  }

  async close(): Promise<void> {
    const { connections } = this.cluster;
    for (const timer of this.timers) clearInterval(timer);
    const deadline = setTimeout(() => connections.close(), LEAVING_MS);
    await this.membership.leave();
    clearTimeout(deadline);
    connections.close();
    // A gauge outlasts its task, and one that takes this one's place may get other partitions.
    this.gauges.showLag(this.holdings.adopt([]));
  }

  private readonly emitSome = (partition: Partition, cursor: RecordCursor): boolean => {
    this.gauges.hasMoved = true;
    for (; this.handedOn < RECORDS_PER_TURN && !this.out.full; this.handedOn++) {
      try {
        if (!cursor.next()) return false;
      } catch (error) {
        throw unreadable(partition, error);
      }
      this.emit(partition, cursor);
    }
    return true;
  };

  private emit(partition: Partition, { offset, timestamp, key, value, headers }: RecordCursor): void {
    const record = { topic: partition.topic, partition: partition.index, offset, timestamp, key, value, headers };
    const id = new RecordId(partition, offset);
    partition.offsets.sent(id);
    try {
      this.out.emit(this.decode(record) as Emit<Fields>, id);
    } catch (error) {
      const isBadRecord = error instanceof WaterspoutError && ['INVALID_TUPLE', 'TOO_LARGE'].includes(error.code);
      if (!isBadRecord) throw error;
      this.out.reject(record, id, error);
    }
  }
}
