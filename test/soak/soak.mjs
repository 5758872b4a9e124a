// One run under faults. Its methods reject, or it calls `fail`, at the first broken promise.

import { setTimeout as sleep } from 'node:timers/promises';
import { start } from 'waterspout';
import { liveBytes, sampleOf, statusOf } from './resources.mjs';
import { request } from './sabotage.mjs';
import topology, { RESIZABLE } from './topology.mjs';
import { Traffic } from './traffic.mjs';

/** Longer than the engine's own deadlines, whose errors say more. */
const LONGEST_WAIT_MS = 45_000;
const LOOK_EVERY_MS = 10;
/** For a loss that need not be noticed, to be so. */
const NOTICE_MS = 500;
/** Resources are sampled in this layout, so that the samples can be compared. */
const HOME = {
  workers: 2,
  threads: 1,
  parallelism: { ...Object.fromEntries(RESIZABLE.map((id) => [id, 2])), tally: 1 },
};

export class Soak {
  layout = HOME;
  /** Worker 0 is never killed. Its live bytes are those of the thread that has the first task with `state`. */
  samples = { host: [], 'worker 0': [] };
  refusals = 0;
  longestRebalanceMs = 0;
  warnings = 0;
  /** The fields of the latest line with each message. */
  notes = {};
  mayLose = false;
  pids = [];

  /** `trace` gets a line for each thing that happens. */
  constructor(folder, trace, fail) {
    Object.assign(this, { folder, trace, fail });
  }

  async start() {
    const warn = (_, message) => {
      this.trace(message);
      this.warnings++;
      if (!this.mayLose) this.fail(new Error(`The engine warned, and nothing had been lost: ${message}`));
    };
    const logger = { debug() {}, info: (fields, message) => (this.notes[message] = fields), warn, error: warn };
    const params = { folder: this.folder, startMs: Date.now() };
    this.app = await this.watch('the start', start(topology, { ...HOME, params, logger }));
    this.app.done.catch(this.fail);
    this.traffic = new Traffic(this.app, params.startMs, this.fail);
    await this.catchUp();
    await this.catchUp();
  }

  /** Resolves when the run is whole again, and has acked all that the fault could have touched. */
  async endure({ name, strike, loses, isNoticed }, dice) {
    const { traffic, warnings } = this;
    const { workers } = await this.watch('a reading', this.app.observe());
    this.pids = workers.map((worker) => worker.process?.pid);
    this.trace(name);
    this.mayLose = loses;
    if (loses) for (const { ledger } of traffic.fronts) ledger.expose();
    await strike(this, dice);
    if (loses) {
      await (isNoticed ? this.until(`a warning of the ${name}`, () => this.warnings > warnings) : sleep(NOTICE_MS));
      await this.catchUp();
      for (const { ledger, front } of traffic.fronts) ledger.shelter(front);
      this.mayLose = false;
    }
    await this.catchUp();
  }

  async rebalance(change) {
    const startMs = performance.now();
    this.trace(JSON.stringify(change));
    try {
      await this.watch('a rebalance', this.app.rebalance(change));
      this.layout = change;
    } catch (error) {
      if (!(this.mayLose && error.message.startsWith('The rebalance is refused, since a new thread failed')))
        throw error;
      this.refusals++;
    }
    this.longestRebalanceMs = Math.max(this.longestRebalanceMs, performance.now() - startMs);
  }

  /** A rebalance may have dismissed the worker, and its pid may be another process's by now. */
  signal(worker, name) {
    const pid = this.pids[worker];
    if (statusOf(pid, 'PPid') === process.pid) process.kill(pid, name);
  }

  request(name, act, amount) {
    this.trace(`${name}: ${act} ${amount ?? ''}`);
    return request(this.folder, name, act, amount);
  }

  async sample() {
    await this.rebalance(HOME);
    await this.catchUp();
    this.notes.weighed = null;
    await this.request('tally 0', 'weigh');
    await this.until('the size of a heap', () => this.notes.weighed);
    this.samples.host.push(sampleOf(process.pid, liveBytes()));
    this.samples['worker 0'].push(sampleOf(this.pids[0], this.notes.weighed.bytes));
    this.trace(JSON.stringify(Object.values(this.samples).map((samples) => samples.at(-1))));
  }

  async stop() {
    this.traffic.stop();
    await this.watch('the stop', this.app.stop());
    this.traffic.audit(this.notes.closed);
  }

  async catchUp() {
    for (const { ledger, front } of this.traffic.fronts)
      await this.until(`the acks of ${ledger.name} up to ${front}`, () => ledger.ackedBelow >= front);
    await this.until('the run to be whole', () => this.app.isReady);
  }

  until(what, condition) {
    const poll = async () => {
      while (!condition()) await sleep(LOOK_EVERY_MS);
    };
    return this.watch(what, poll());
  }

  /** Every wait of a soak goes through here, so nothing can hang in silence. */
  watch(what, promise) {
    const watchdog = setTimeout(
      () => this.fail(new Error(`It hangs: ${LONGEST_WAIT_MS} ms went by in wait for ${what}`)),
      LONGEST_WAIT_MS,
    );
    return promise.finally(() => clearTimeout(watchdog));
  }
}
