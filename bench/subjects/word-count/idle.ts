// Fifty tasks with no input, and then one tuple.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { start, Topology } from 'waterspout';
import { steadyRate, type Timing } from '../shared/steady-rate.js';

export interface IdleParams extends Timing {
  readonly threads: number;
  readonly deactivated: boolean;
}

// Two shared cells, in nanoseconds. The spout polls the first, as it would a queue.
const OFFERED_AT = 0;
const DELAY = 1;

export default function build({ times }: { times: BigInt64Array }): Topology {
  const topology = new Topology('idle', import.meta.url);
  const source = topology.spout('source', {
    output: { offeredAt: 'bigint' },
    parallelism: 10,
    open: ({ taskIndex }) => ({
      nextTuple(out) {
        const offeredAt = taskIndex === 0 && Atomics.exchange(times, OFFERED_AT, 0n);
        if (offeredAt) out.emit({ offeredAt }, offeredAt);
      },
    }),
  });
  const relay = topology.bolt('relay', {
    inputs: [source.shuffleGrouping()],
    output: { offeredAt: 'bigint' },
    parallelism: 20,
    open: () => ({ execute: (tuple, out) => out.emit(tuple) }),
  });
  topology.bolt('sink', {
    inputs: [relay.fieldsGrouping('offeredAt')],
    parallelism: 20,
    open: () => ({ execute: ({ offeredAt }) => Atomics.store(times, DELAY, process.hrtime.bigint() - offeredAt) }),
  });
  return topology;
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export async function measure(params: IdleParams) {
  const times = new BigInt64Array(new SharedArrayBuffer(16));
  const app = await start(build({ times }), { threads: params.threads, params: { times } });
  if (params.deactivated) await app.deactivate();
  const cores = await steadyRate(params, cpuSeconds);

  // A fixed wait would always meet the spout's polling at the same point.
  await sleep(Math.random() * 200);
  Atomics.store(times, OFFERED_AT, process.hrtime.bigint());
  if (params.deactivated) await app.activate();
  while (Atomics.load(times, DELAY) === 0n) await sleep(50);
  await app.stop();
  const { source, sink } = (await app.metrics()).components;
  assert.deepEqual([source.acked, sink.executed], [1, 1]);
  return { CPU: cores * 100, 'next tuple': Number(times[DELAY]) / 1e6 };
}
