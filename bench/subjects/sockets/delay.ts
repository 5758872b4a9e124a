// How long after its intended time a tuple reaches a bolt on another executor, so that a sender's lag counts too.

import assert from 'node:assert/strict';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type Options, start, Topology } from 'waterspout';
import { Latencies } from '../call/latencies.js';
import { gaugesOf } from '../shared/pipeline.js';
import { SAMPLE_FIELDS, type Sample, sampleMaker, type Workload } from '../shared/samples.js';
import { steadyRate, type Timing } from '../shared/steady-rate.js';

export interface DelayParams extends Workload, Timing {
  readonly options: Options;
  readonly perSecond: number;
  /** The spout computes until each tuple is due, so its thread is never idle. */
  readonly isBusy?: boolean;
}

/** With a share, the rate is that much of what the same topology has just carried with no limit. */
export type DelayTrial = DelayParams | (Omit<DelayParams, 'perSecond'> & { readonly shareOfPeak: number });

/** A timer can be late by less than this, so the rest of a wait is spent turning the event loop. */
const TIMER_SLACK_MS = 3;
const MOST_IN_A_TURN = 1024;
/** Reading the clock for every tuple would lower the peak. */
const MOST_TIMED_PER_SECOND = 50_000;
const UNREACHABLE_PER_SECOND = 1e9;

/** The system's monotonic clock, which processes share. */
const nowMs = () => Number(process.hrtime.bigint()) / 1e6;

/** Gives the samples in turn, each with its intended time as its `level`. */
class Schedule {
  dueMs = 0;
  private id = 0;
  private readonly sampleOf: (id: number) => Sample;
  private readonly gapMs: number;

  constructor(params: DelayParams) {
    this.sampleOf = sampleMaker(params);
    this.gapMs = 1000 / params.perSecond;
  }

  next(): Sample {
    const sample = { name: this.sampleOf(this.id).name, id: this.id++, level: this.dueMs };
    this.dueMs += this.gapMs;
    return sample;
  }
}

export default function build(params: DelayParams): Topology {
  const topology = new Topology('delay', import.meta.url, params.options);
  const source = topology.spout('source', {
    output: SAMPLE_FIELDS,
    open(_context, out) {
      const schedule = new Schedule(params);
      let isActive = false;
      let warmAtMs = 0;
      async function push() {
        while (isActive) {
          const now = nowMs();
          // Code that is not compiled yet falls behind, and that backlog must not be carried into the measurement.
          if (now < warmAtMs) schedule.dueMs = Math.max(schedule.dueMs, now - TIMER_SLACK_MS);
          for (let left = MOST_IN_A_TURN; left > 0 && schedule.dueMs <= now; left--) out.emit(schedule.next(), null);
          const idleMs = schedule.dueMs - now - TIMER_SLACK_MS;
          await (out.full ? out.ready() : idleMs > 0 ? sleep(idleMs) : nextTurn());
        }
      }
      function nextTuple() {
        while (nowMs() < schedule.dueMs);
        out.emit(schedule.next(), null);
      }
      return {
        ...(params.isBusy && { nextTuple }),
        activate() {
          isActive = true;
          schedule.dueMs = nowMs();
          warmAtMs = schedule.dueMs + params.warmUpMs;
          if (!params.isBusy) void push();
        },
        deactivate() {
          isActive = false;
        },
      };
    },
  });
  topology.bolt('sink', {
    inputs: [source.shuffleGrouping()],
    open(context) {
      const latencies = new Latencies();
      const timedEvery = Math.ceil(params.perSecond / MOST_TIMED_PER_SECOND);
      let warmAtMs = 0;
      let nextTimedId = 0;
      let nextId = 0;
      return {
        execute({ id, level }) {
          if (id !== nextId++) throw new Error(`Tuple ${id} came out of turn`);
          if (id < nextTimedId) return;
          warmAtMs ||= level + params.warmUpMs;
          if (level >= warmAtMs) latencies.add(nowMs() - level);
          nextTimedId += timedEvery;
        },
        close() {
          context.gauge('median').set(latencies.atMs(50) * 1000);
          context.gauge('p99').set(latencies.atMs(99) * 1000);
        },
      };
    },
  });
  return topology;
}

async function run(params: DelayParams) {
  const app = await start(build(params), { params: { ...params } });
  const rate = await steadyRate(params, async () => (await app.metrics()).components.sink.executed);
  await app.stop();
  const metrics = await app.metrics();
  assert.equal(metrics.components.sink.executed, metrics.components.source.emitted);
  const [median, p99] = ['median', 'p99'].map((name) => gaugesOf(metrics, 'sink', name)[0]);
  return { median, p99, rate };
}

export async function measure(trial: DelayTrial) {
  if ('perSecond' in trial) return run(trial);
  const peak = await run({ ...trial, perSecond: UNREACHABLE_PER_SECOND });
  return run({ ...trial, perSecond: peak.rate * trial.shareOfPeak });
}
