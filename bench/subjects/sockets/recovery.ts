// Kills the worker of a restartable bolt under full load, and times the first tuple that its replacement gets.

import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { start, Topology } from 'waterspout';
import { gaugesOf } from '../shared/pipeline.js';
import { SAMPLE_FIELDS, sampleMaker, type Workload } from '../shared/samples.js';
import type { Timing } from '../shared/steady-rate.js';

export default function build(workload: Workload): Topology {
  const topology = new Topology('recovery', import.meta.url);
  const source = topology.spout('source', {
    output: SAMPLE_FIELDS,
    retry: { attempts: 3 },
    open(context) {
      const sampleOf = sampleMaker(workload);
      let nextId = 0;
      let unackedIds = 0;
      return {
        nextTuple(out) {
          unackedIds += ++nextId;
          out.emit(sampleOf(nextId), nextId);
        },
        ack(id: number) {
          unackedIds -= id;
        },
        close: () => context.gauge('unackedIds').set(unackedIds),
      };
    },
  });
  topology.bolt('sink', {
    inputs: [source.shuffleGrouping()],
    restartable: true,
    open(context) {
      let isFirst = true;
      return {
        execute() {
          if (isFirst) context.log.info({ pid: process.pid }, 'flowing');
          isFirst = false;
        },
      };
    },
  });
  return topology;
}

export async function measure(params: Workload & Timing) {
  const logged = new EventEmitter();
  const log = (fields: object, message: string) => void logged.emit(message, fields);
  const logger = { debug: log, info: log, warn: log, error: log };
  const firstLife = once(logged, 'flowing');
  const app = await start(build(params), { workers: 2, threads: 1, logger, params: { ...params } });
  const [{ pid }] = await firstLife;
  await sleep(params.warmUpMs);
  const killedAtMs = performance.now();
  process.kill(pid, 'SIGKILL');
  await Promise.race([once(logged, 'flowing'), app.done]);
  const outage = performance.now() - killedAtMs;
  await app.stop();
  const metrics = await app.metrics();
  assert.ok(metrics.components.source.failed > 0, 'The worker died with no tuple in flight');
  assert.deepEqual(gaugesOf(metrics, 'source', 'unackedIds'), [0], 'Not every tuple was acked once');
  return { outage };
}
