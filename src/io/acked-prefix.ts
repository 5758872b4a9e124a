/** Acked ids are dropped in bulk, once they are the majority and at least this many. */
const MIN_SWEEP = 64;

/**
 * Follows rising ids that are acked in any order. Its memory goes by the number pending, even when one id is never
 * acked, as happens when `onFailure` takes a failure.
 */
export class AckedPrefix {
  private ids: number[] = [];
  private acked: boolean[] = [];
  /** The index of the oldest pending id. */
  private head = 0;
  private ackedCount = 0;
  private lastId = -1;

  /** Every id below this has been acked. */
  get end(): number {
    return this.head < this.ids.length ? this.ids[this.head] : this.lastId + 1;
  }

  /** How many ids it holds in memory. */
  get size(): number {
    return this.ids.length;
  }

  get pending(): number[] {
    return this.ids.filter((_, index) => !this.acked[index]);
  }

  add(id: number): void {
    this.ids.push(id);
    this.acked.push(false);
    this.lastId = id;
  }

  /** True if `end` moved. */
  ack(id: number): boolean {
    const oldest = id === this.ids[this.head];
    this.acked[oldest ? this.head : this.indexOf(id)] = true;
    while (this.head < this.ids.length && this.acked[this.head]) this.head++;
    if (++this.ackedCount > Math.max(MIN_SWEEP, this.ids.length / 2)) this.sweep();
    return oldest;
  }

  private indexOf(id: number): number {
    let low = this.head;
    let high = this.ids.length - 1;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.ids[middle] < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private sweep(): void {
    this.ids = this.ids.filter((_, index) => !this.acked[index]);
    this.acked = this.ids.map(() => false);
    this.head = 0;
    this.ackedCount = 0;
  }
}
