import type { HotKey } from './reading.js';

const HOTTEST = 5;
const LONGEST_KEY = 100;
/** Shares of fewer samples than this would be noise. */
const FEWEST_SAMPLES = 20;

/** The keys of a sample of one task's tuples. */
export class KeyCounts {
  private readonly counts = new Map<string, number>();
  private samples = 0;

  /** `values` are those of the grouping's fields. */
  add(values: readonly unknown[]): void {
    const text = values.map(textOf).join(', ');
    const key = text.length > LONGEST_KEY ? `${text.slice(0, LONGEST_KEY)}…` : text;
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
    this.samples++;
  }

  /** The commonest since the last time, or null if there are too few samples yet. A key that came once is not hot. */
  takeHottest(): HotKey[] | null {
    const { counts, samples } = this;
    if (samples < FEWEST_SAMPLES) return null;
    const hottest = [...counts].filter(([, count]) => count > 1).sort(([, one], [, other]) => other - one);
    counts.clear();
    this.samples = 0;
    return hottest.slice(0, HOTTEST).map(([key, count]) => ({ key, share: count / samples }));
  }
}

function textOf(value: unknown): string {
  if (value instanceof Uint8Array) return `0x${Buffer.from(value.subarray(0, LONGEST_KEY)).toString('hex')}`;
  return String(value).slice(0, LONGEST_KEY + 1);
}
