// Each is taken from outside, by Kafka's Java client, in the same way for every proxy.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KafkaCluster } from '../../interop/kafka/cluster.js';
import type { Readings } from '../harness/case.js';
import type { Timing } from '../subjects/shared/steady-rate.js';
import { PARTITIONS, type Side, Trial, withCluster } from './rig.js';

export const BACKLOG = 3_000_000;
const BACKLOG_TOPIC = 'backlog';
const SAMPLE_MS = 200;
const FIRST_RECORD_MS = 30_000;

const filled = new WeakSet<KafkaCluster>();

/** Writing it and reading it back also warms the broker and the Java client. */
async function fillBacklog(cluster: KafkaCluster, warmer: Side): Promise<void> {
  if (filled.has(cluster)) return;
  filled.add(cluster);
  await cluster.client.create(BACKLOG_TOPIC, PARTITIONS);
  await cluster.client.writeOrders(BACKLOG_TOPIC, BACKLOG);
  await Trial.run(cluster, warmer, BACKLOG_TOPIC, () => sleep(2000));
}

async function mark(trial: Trial) {
  const [written, cpuSeconds] = await Promise.all([trial.written(), trial.cpuSeconds()]);
  return { written, cpuSeconds, seconds: performance.now() / 1000 };
}

type Mark = Awaited<ReturnType<typeof mark>>;

const coresBetween = (first: Mark, last: Mark) => (last.cpuSeconds - first.cpuSeconds) / (last.seconds - first.seconds);

/** The rate of writes to the output topics, while there is a backlog. */
export function drainRate(proxy: Side, { warmUpMs, measureMs }: Timing): Promise<Readings> {
  return withCluster(async (cluster) => {
    await fillBacklog(cluster, { module: 'waterspout', params: { threads: 1 } });
    return Trial.run(cluster, proxy, BACKLOG_TOPIC, async (trial) => {
      for (let waitedMs = 0; (await trial.written()) === 0; waitedMs += SAMPLE_MS) {
        assert(waitedMs < FIRST_RECORD_MS, 'The proxy writes nothing');
        await sleep(SAMPLE_MS);
      }
      await sleep(warmUpMs);
      const first = await mark(trial);
      let last = first;
      while (last.seconds - first.seconds < measureMs / 1000) {
        await sleep(measureMs / 4);
        const next = await mark(trial);
        if (next.written > 0.95 * BACKLOG) break;
        last = next;
      }
      await trial.audit(BACKLOG_TOPIC, BACKLOG, first.written);
      const records = last.written - first.written;
      return {
        rate: records / (last.seconds - first.seconds),
        'per CPU second': records / (last.cpuSeconds - first.cpuSeconds),
        CPU: coresBetween(first, last),
      };
    });
  });
}

/** From a send to the input until the record is read from its output. */
export function latency(proxy: Side, perSecond: number, { warmUpMs, measureMs }: Timing): Promise<Readings> {
  const [skipped, count] = [warmUpMs, warmUpMs + measureMs].map((durationMs) => (durationMs * perSecond) / 1000);
  return withCluster((cluster) =>
    Trial.run(cluster, proxy, null, async (trial) => {
      const durations = await trial.java.timeOrders(trial.name, count, perSecond);
      await trial.audit(trial.name, count, count);
      const sorted = durations.slice(skipped).sort((one, other) => one - other);
      return { median: sorted[sorted.length >> 1], p90: sorted[Math.floor(sorted.length * 0.9)] };
    }),
  );
}

export type LagCurve = readonly (readonly [seconds: number, records: number])[];

/** How many records are in the input and not yet in the output, while orders come at a steady rate. */
export function lagUnderLoad(proxy: Side, perSecond: number, seconds: number) {
  const count = perSecond * seconds;
  return withCluster((cluster) =>
    Trial.run(cluster, proxy, null, async (trial) => {
      const first = await mark(trial);
      const writing = trial.java.writeOrders(trial.name, count, { perSecond });
      const curve: [number, number][] = [];
      for (let isOver = false; !isOver;) {
        const written = await trial.written();
        curve.push([performance.now() / 1000 - first.seconds, (await trial.java.size([trial.name])) - written]);
        isOver = await Promise.race([writing.then(() => true), sleep(SAMPLE_MS, false)]);
      }
      const last = await mark(trial);
      await trial.audit(trial.name, count, last.written);
      return { curve, cores: coresBetween(first, last) };
    }),
  );
}
