// The two ends of a measured topology: the spout "source" and the bolt "sink". Tasks answer through gauges.

import assert from 'node:assert/strict';
import { threadId } from 'node:worker_threads';
import { type App, type Context, type Metrics, start, type Topology } from 'waterspout';
import { assertAllArrived, SAMPLE_FIELDS, sampleMaker, Tally, type Workload } from './samples.js';
import { steadyRate, type Timing } from './steady-rate.js';

export interface PipelineParams extends Workload, Timing {
  readonly threads: number;
  readonly acked: boolean;
}

/** One task, which emits a sample on each call for as long as it is asked. */
export function addSource(topology: Topology, params: PipelineParams) {
  return topology.spout('source', {
    output: SAMPLE_FIELDS,
    open(context) {
      const { acked } = params;
      const sampleOf = sampleMaker(params);
      let nextId = 0;
      let settledIds = 0;
      const settle = (id: number) => {
        settledIds = (settledIds + id) | 0;
      };
      return {
        nextTuple(out) {
          const id = nextId++;
          out.emit(sampleOf(id), acked ? id : null);
        },
        ack: settle,
        fail(id, failure) {
          assert.equal(failure.kind, 'timeout', failure.message);
          settle(id);
        },
        close: () => publish(context, { settledIds }),
      };
    },
  });
}

/** For a task of the sink, which adds each tuple to `tally` and has this `close`. */
export function openTally(context: Context, workload: Workload) {
  const tally = new Tally(workload);
  return { tally, close: () => publish(context, { count: tally.count, checksum: tally.checksum }) };
}

function publish(context: Context, values: Record<string, number>): void {
  for (const [name, value] of Object.entries({ ...values, threadId, pid: process.pid })) context.gauge(name).set(value);
}

/** One value for each task. */
export function gaugesOf({ gauges }: Metrics, component: string, name: string): number[] {
  return gauges.filter((gauge) => gauge.component === component && gauge.name === name).map(({ value }) => value);
}

/** Gives the steady rate of acks, or of untracked arrivals, and the final metrics once it has checked them. */
export async function runPipeline(
  topology: Topology,
  params: PipelineParams,
  onMeasured?: () => void,
  onStarted?: (app: App) => Promise<unknown>,
) {
  const app = await start(topology, { threads: params.threads, params: { ...params } });
  await onStarted?.(app);
  const rate = await steadyRate(params, async () => {
    const { source, sink } = (await app.metrics()).components;
    return params.acked ? source.acked : sink.executed;
  });
  onMeasured?.();
  await app.stop();
  const metrics = await app.metrics();
  if (params.acked) assertAllSettled(metrics);
  assertSinkAgrees(metrics, params);
  return { rate, metrics };
}

function assertAllSettled(metrics: Metrics): void {
  const { emitted, acked, failed } = metrics.components.source;
  const sumOfIds = Number(BigInt.asIntN(32, (BigInt(emitted) * BigInt(emitted - 1)) / 2n));
  assert.equal(acked + failed, emitted, 'Not every tuple had one outcome');
  assert.deepEqual(gaugesOf(metrics, 'source', 'settledIds'), [sumOfIds], 'The spout heard of the wrong ids');
}

function assertSinkAgrees(metrics: Metrics, workload: Workload): void {
  const checksums = gaugesOf(metrics, 'sink', 'checksum');
  const tasks = gaugesOf(metrics, 'sink', 'count').map((count, index) => ({ count, checksum: checksums[index] }));
  assertAllArrived(workload, metrics.components.source.emitted, tasks);
}
