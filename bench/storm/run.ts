// One running topology of either engine, seen through its probes. Every figure of the suite is taken here.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../subjects/storm/probe.js';
import { HALTED, nowMs, paced } from '../subjects/storm/schedule.js';
import type { Engine, Timing } from './engines.js';
import { Probes, until } from './probes.js';
import { type Shape, taskCount } from './shapes.js';
import { compilerCpuMs, cpuMs, peakResidentBytes } from './usage.js';
import { total, Workload } from './workload.js';

const LEAST_WINDOWS = 4;
const MOST_WINDOWS = 8;
/** A window that beats all before it by more than this is still warming up. */
const RISE = 1.05;
/** So is one in which the JVM's compiler takes more than this share of a core. */
const COMPILING = 0.1;
export const FIXED_RATE_MS = 2000;
const TIMED_TUPLES = 50_000;

/** Deploys, lets `use` measure, checks the answers, and stops. */
export async function withRun<Result>(engine: Engine, shape: Shape, use: (run: Run) => Promise<Result>) {
  const deploy = await engine.prepare();
  const folder = mkdtempSync(join(tmpdir(), 'waterspout-bench-'));
  const [textsPath, socketPath] = [join(folder, 'texts'), join(folder, 'probes')];
  const [workload, probes] = [new Workload(shape), new Probes()];
  writeFileSync(textsPath, `${workload.texts.join('\n')}\n`);
  await probes.listen(socketPath);
  const launchedAtMs = nowMs();
  const deployment = deploy({ ...shape, textsPath, socketPath });
  let hasFailed = false;
  deployment.watch.catch(() => (hasFailed = true));
  try {
    await until('the tasks to open', () => hasFailed || probes.connected === taskCount(shape));
    const tasks = await probes.ask('brief');
    const workers = [...new Set(tasks.map(({ pid }) => deployment.procFolderOf(pid)))];
    assert.equal(workers.length, shape.workers, 'The tasks are in the wrong number of processes');
    const run = new Run(shape, engine.timing, workload, probes, tasks, workers, launchedAtMs);
    const result = await use(run);
    await run.check();
    return result;
  } finally {
    probes.close();
    await deployment.stop().finally(() => rmSync(folder, { recursive: true }));
  }
}

export class Run {
  constructor(
    private readonly shape: Shape,
    private readonly timing: Timing,
    private readonly workload: Workload,
    private readonly probes: Probes,
    private readonly tasks: readonly Report[],
    private readonly workers: readonly string[],
    private readonly launchedAtMs: number,
  ) {}

  assertUnfused(): void {
    const threadsOf = (name: string) =>
      this.tasks.filter(({ component }) => component === name).map(({ pid, thread }) => `${pid}/${thread}`);
    const chain = ['source', ...this.shape.bolts];
    for (const [at, bolt] of this.shape.bolts.entries()) {
      const common = threadsOf(chain[at]).filter((thread) => threadsOf(bolt).includes(thread));
      assert.deepEqual(common, [], `${chain[at]} and ${bolt} share a thread`);
    }
  }

  /** The source's tuples that are done with, per second, in the best window. It starts flat out. */
  async peakRate(): Promise<number> {
    await sleep(this.timing.warmUpMsPerPeer * (this.shape.workers - 1));
    const rates: number[] = [];
    const isRising = () => rates[rates.length - 1] > RISE * Math.max(...rates.slice(0, -1));
    for (let isSteady = false; rates.length < (isSteady ? LEAST_WINDOWS : MOST_WINDOWS);) {
      const compiledMs = compilerCpuMs(this.workers);
      rates.push((await this.watchFor(this.timing.windowMs)).rate);
      isSteady = !isRising() && compilerCpuMs(this.workers) - compiledMs < COMPILING * this.timing.windowMs;
    }
    return Math.max(...rates);
  }

  /** Offers tuples evenly. An engine that cannot keep up is given the time to finish them, and its latency shows it. */
  async atFixedRate(perSecond: number) {
    const firstId = await this.halt();
    const perMs = perSecond / 1000;
    const firstTimedId = firstId + Math.round(this.timing.settleMs * perMs);
    const endId = firstTimedId + Math.round(FIXED_RATE_MS * perMs);
    const candidates = (endId - firstTimedId) * (this.shape.acked ? 1 : this.workload.fanOut);
    // Odd, so that it does not keep step with batches.
    const stride = Math.floor(candidates / TIMED_TUPLES) | 1;
    await this.probes.ask([firstId, nowMs(), perMs, firstTimedId, endId, stride]);
    await sleep(this.timing.settleMs);
    const { rate, cores } = await this.watchFor(FIXED_RATE_MS);
    // With a margin, since one task may be ahead of another.
    await until('the timed tuples', async () => this.doneIn(await this.probes.ask('brief')) >= endId + 200 * perMs);
    await this.halt();
    const residentBytes = peakResidentBytes(this.workers);
    const reports = await this.probes.ask('all');
    const latenciesMs = Float64Array.from(reports.flatMap((report) => report.latenciesMs)).sort();
    assert.ok(latenciesMs[0] > 0, 'A tuple came before it was due');
    return {
      rate,
      cores,
      residentBytes,
      latencyMs: (share: number) => latenciesMs[Math.floor(share * latenciesMs.length)],
    };
  }

  /** From the command that deploys to the first tuple at the last bolt. */
  async firstTupleMs(): Promise<number> {
    const reached = this.sinksIn(await this.probes.ask('brief')).filter(({ finished }) => finished > 0);
    return Math.min(...reached.map(({ firstAtMs }) => firstAtMs)) - this.launchedAtMs;
  }

  async check(): Promise<void> {
    const emitted = await this.halt();
    const reports = await this.probes.ask('all');
    this.workload.assertHandled(emitted, sourceIn(reports), this.sinksIn(reports));
  }

  private async watchFor(durationMs: number) {
    const read = async () => ({
      done: this.doneIn(await this.probes.ask('brief')),
      atMs: nowMs(),
      cpu: cpuMs(this.workers),
    });
    const before = await read();
    await sleep(durationMs);
    const after = await read();
    const elapsedMs = after.atMs - before.atMs;
    return { rate: ((after.done - before.done) * 1000) / elapsedMs, cores: (after.cpu - before.cpu) / elapsedMs };
  }

  /** Stops the source, waits for what it has emitted, and says how many that is. */
  private async halt(): Promise<number> {
    const flying = sourceIn(await this.probes.ask(HALTED)).emitted;
    // Storm leaves the rest of a batch that met a full queue until the next tuple, so a trickle clears the queues first.
    await this.probes.ask(paced(flying, 1));
    await until('the queues to empty', async () => this.doneIn(await this.probes.ask('brief')) >= flying);
    let emitted = -1;
    await until('the tuples in flight', async () => {
      const [reports, before] = [await this.probes.ask(HALTED), emitted];
      emitted = sourceIn(reports).emitted;
      return emitted === before && this.doneIn(reports) >= emitted;
    });
    return emitted;
  }

  private doneIn(reports: readonly Report[]): number {
    const arrived = total(this.sinksIn(reports), 'finished') / this.workload.fanOut;
    return this.shape.acked ? Math.min(arrived, sourceIn(reports).finished) : arrived;
  }

  private sinksIn(reports: readonly Report[]): Report[] {
    return reports.filter(({ component }) => component === this.shape.bolts.at(-1));
  }
}

function sourceIn(reports: readonly Report[]): Report {
  return reports.find(({ component }) => component === 'source') as Report;
}
