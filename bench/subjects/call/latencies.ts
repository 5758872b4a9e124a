import { createHistogram } from 'node:perf_hooks';

export class Latencies {
  private readonly nanoseconds = createHistogram();

  add(latencyMs: number): void {
    this.nanoseconds.record(Math.max(1, Math.round(latencyMs * 1e6)));
  }

  atMs(percentile: number): number {
    return this.nanoseconds.percentile(percentile) / 1e6;
  }
}
