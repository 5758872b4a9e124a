import type { Context } from '../../index.js';
import type { Holdings } from './holdings.js';
import type { Partition } from './partition.js';

/** What a task shows of itself: how far behind it is, and why it has stalled, if it has. */
export class Gauges {
  /** The task sets it whenever it emits a record or gets an ack. */
  hasMoved = false;
  isActive = false;
  private movedAt = performance.now();

  constructor(
    private readonly context: Context,
    private readonly holdings: Holdings,
    private readonly patienceMs: number,
  ) {}

  /** `outageMs` is how long Kafka has been failing the task. */
  show(outageMs: number): void {
    const now = performance.now();
    if (this.hasMoved || !this.isActive || !this.holdings.hasRecords) this.movedAt = now;
    this.hasMoved = false;
    this.showStall('Kafka is out of reach', outageMs);
    this.showStall('its bolts take no tuples', now - this.movedAt);
    this.showLag(this.holdings.partitions);
  }

  showLag(partitions: readonly Partition[]): void {
    for (const { topic, index, lag } of partitions) {
      this.context.gauge('kafka_lag', { topic, partition: String(index) }).set(lag);
    }
  }

  private showStall(cause: string, durationMs: number): void {
    this.context.gauge('stalled', { cause }).set(Number(durationMs >= this.patienceMs));
  }
}
