// What every subject of a round trip does at the near end: it has one sample out at a time, and times its return.

import assert from 'node:assert/strict';
import { Latencies } from '../call/latencies.js';
import { assertAllArrived, type Sample, sampleMaker, Tally, type Workload } from '../shared/samples.js';
import type { Timing } from '../shared/steady-rate.js';

export interface RallyParams extends Workload, Timing {}

export class Rally {
  private readonly sampleOf: (id: number) => Sample;
  private readonly tally: Tally;
  private readonly latencies = new Latencies();
  private warmAtMs = 0;
  private servedAtMs = 0;

  constructor(private readonly params: RallyParams) {
    this.sampleOf = sampleMaker(params);
    this.tally = new Tally(params);
  }

  serve(): Sample {
    this.servedAtMs = performance.now();
    this.warmAtMs ||= this.servedAtMs + this.params.warmUpMs;
    return this.sampleOf(this.tally.count);
  }

  /** False once the time is up. */
  returned(sample: Sample): boolean {
    const nowMs = performance.now();
    if (this.servedAtMs > this.warmAtMs) this.latencies.add(nowMs - this.servedAtMs);
    this.tally.add(sample);
    return nowMs < this.warmAtMs + this.params.measureMs;
  }

  /** In microseconds. Throws unless every sample came back as it left. */
  readings() {
    assertAllArrived(this.params, this.tally.count, [this.tally]);
    const [median, p99] = [50, 99].map((percentile) => this.latencies.atMs(percentile) * 1000);
    assert.ok(median > 0, 'No round trip was timed');
    return { median, p99 };
  }
}
