// A topology sends results to the host as fast as the host takes them.

import { stat } from 'node:fs/promises';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { start, Topology } from 'waterspout';
import { assertAllArrived, SAMPLE_FIELDS, sampleMaker, Tally } from '../shared/samples.js';
import { steadyRate, type Timing } from '../shared/steady-rate.js';
import { Latencies } from './latencies.js';

export interface FloodParams extends Timing {
  readonly reader: 'subscribe' | 'readable' | 'nothing';
}

/** The monitor reports the time between two firings of a timer with this period. */
const RESOLUTION_MS = 1;

const topology = new Topology('flood', import.meta.url);
const source = topology.spout('source', {
  output: SAMPLE_FIELDS,
  open() {
    const sampleOf = sampleMaker({});
    let id = 0;
    return { nextTuple: (out) => out.emit(sampleOf(id++), null) };
  },
});
const results = topology.output('results', source);
export default topology;

export async function measure(params: FloodParams) {
  if (params.reader === 'nothing') return watchHost(params, () => 0);
  const app = await start(topology, { threads: 1 });
  const tally = new Tally({});
  const iterate = async () => {
    for await (const sample of app.readable(results)) tally.add(sample);
  };
  const reading = params.reader === 'readable' ? iterate() : app.subscribe(results, (sample) => tally.add(sample));
  const readings = await watchHost(params, () => tally.count);
  await Promise.all([app.stop(), reading]);
  assertAllArrived({}, (await app.metrics()).components.source.emitted, [tally]);
  return readings;
}

async function watchHost({ warmUpMs, measureMs }: Timing, readCount: () => number) {
  await sleep(warmUpMs);
  const monitor = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  monitor.enable();
  const rate = await steadyRate({ warmUpMs: 0, measureMs }, readCount);
  monitor.disable();
  return { delay: monitor.percentile(99) / 1e6, 'p99 of stat': await timeFileCalls(measureMs / 4), rate };
}

/** The p99 of a call that goes through libuv's pool. */
async function timeFileCalls(durationMs: number): Promise<number> {
  const latencies = new Latencies();
  const endMs = performance.now() + durationMs;
  for (let startMs = performance.now(); startMs < endMs; startMs = performance.now()) {
    await stat(process.execPath);
    latencies.add(performance.now() - startMs);
  }
  return latencies.atMs(99);
}
