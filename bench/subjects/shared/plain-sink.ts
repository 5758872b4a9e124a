import type { Subscription, Topology } from 'waterspout';
import { openTally } from './pipeline.js';
import type { Sample, Workload } from './samples.js';

/** A sink that does the workload's work on each tuple, and returns. */
export function addPlainSink(
  topology: Topology,
  input: Subscription<Sample>,
  parallelism: number | 'auto',
  workload: Workload,
): void {
  topology.bolt('sink', {
    inputs: [input],
    parallelism,
    open(context) {
      const { tally, close } = openTally(context, workload);
      return { execute: (sample) => tally.add(sample), close };
    },
  });
}
