import { scheduler } from 'node:timers/promises';
import { checkOptions } from '../base/check-options.js';
import { WaterspoutError } from '../base/errors.js';
import type { Options } from '../base/options.js';
import { preview } from '../base/preview.js';
import { Coordinator } from '../control/coordinator.js';
import type { Launch } from '../control/crew.js';
import { listLeftovers, unfinishedWork } from '../control/leftovers.js';
import { LocalMember } from '../control/local-member.js';
import { planRun } from '../control/prepare.js';
import { createLink } from '../link/ring-link.js';
import { Ports } from '../ports/ports.js';
import type { Run } from '../task/runtime.js';
import type { Task } from '../task/task.js';
import { graphOf } from '../topology/build-graph.js';
import { PendingCalls } from './pending-calls.js';
import { Recorder } from './recorder.js';
import { seededRandom } from './seeded-random.js';
import { type TestClock, VirtualClock } from './virtual-clock.js';
import { VirtualLoop } from './virtual-loop.js';

/** Wherever the topology is meant to run, a test runs it here. An executor that spun would never let time pass. */
const UNDEPLOYED = {
  wait: 'park',
  workers: 0,
  peers: undefined,
  index: undefined,
  transport: undefined,
  limits: undefined,
};

/** As for `start`, but `threads` only places tasks: all run on the test's own thread. It defaults to 0. */
export interface TestOptions extends Omit<Options, keyof typeof UNDEPLOYED> {
  /** From `createClock`. By default, a new one that begins at 0. */
  clock?: TestClock | undefined;
}

export const LONGEST_WAIT_MS = 3_600_000;

/** The real engine on a virtual loop, and the ways to move it on. They take turns, and reject once the run has failed. */
export class Rig {
  readonly clock: VirtualClock;
  readonly run: Run;
  readonly coordinator: Coordinator;
  readonly recorder: Recorder;
  readonly ports: Ports;
  private isOver = false;
  private readonly loop: VirtualLoop;
  private readonly calls = new PendingCalls();
  private latestMove: Promise<unknown> = Promise.resolve();

  constructor(topology: unknown, { clock = new VirtualClock(0), ...options }: TestOptions) {
    if (!(clock instanceof VirtualClock))
      throw new WaterspoutError('INVALID_OPTION', `The option clock must come from createClock, not ${preview(clock)}`);
    const graph = graphOf(topology);
    const defaults = { ...checkOptions(graph.defaults, "the topology's defaults"), ...UNDEPLOYED };
    const { run, hooks } = planRun(
      { ...graph, defaults },
      { ...options, ...UNDEPLOYED, threads: options.threads ?? 0 },
    );
    for (const node of run.graph.components) Object.assign(node, { open: this.calls.watchOpen(node) });
    this.clock = clock;
    this.loop = new VirtualLoop(clock);
    this.recorder = new Recorder(run.graph, (error) => this.coordinator.fail(error));
    this.run = { ...run, onEmit: this.recorder.record };
    const crew = { launch: this.launch, link: () => createLink(run.settings.ringBytes) };
    this.coordinator = new Coordinator(this.run, crew, clock, hooks);
    this.ports = new Ports(this.coordinator);
    const end = () => {
      this.isOver = true;
    };
    this.coordinator.done.then(end, end);
  }

  start(): Promise<void> {
    return this.waitFor(() => this.coordinator.start(), 'open');
  }

  /** Does `action`, and all that follows from it within `durationMs`. */
  runFor(durationMs: number, action?: () => void): Promise<void> {
    return this.inTurn(async () => {
      action?.();
      await this.runUntil(this.clock.now() + durationMs);
    });
  }

  /** Lets as much time pass as `work` takes. `verb` says what the run is to do, for the error if it does not. */
  waitFor<T>(work: () => Promise<T>, verb: string, timeoutMs = LONGEST_WAIT_MS): Promise<T> {
    return this.inTurn(async () => {
      const deadlineMs = this.clock.now() + timeoutMs;
      let isSettled = false;
      const working = work().finally(() => {
        isSettled = true;
      });
      working.catch(() => {});
      await this.runUntil(this.clock.now());
      while (!isSettled && this.clock.now() < deadlineMs)
        await this.runUntil(Math.min(deadlineMs, await this.nextMoment()));
      if (!isSettled) throw this.lateError(verb, timeoutMs);
      return working;
    });
  }

  /** Closes the tasks without a drain, so that a test may leave tuples pending. */
  async discard(): Promise<void> {
    if (this.isOver) return;
    const reason = new WaterspoutError('STOPPED', 'The test is over');
    await this.runFor(0, () => this.coordinator.fail(reason)).catch((error) => {
      if (error !== reason) throw error;
    });
  }

  private readonly launch: Launch = (executor, ends, { report }) =>
    new LocalMember(this.run, executor, ends, {
      clock: this.clock,
      random: seededRandom(executor),
      createWaiter: (onWake) => this.loop.createWaiter(onWake),
      openPort: (task) => this.openPort(task),
      report,
    });

  /** The recorder has what reaches an output, so its listener need do nothing. */
  private openPort(task: Task): object {
    const port = this.ports.open(task);
    if (task.node.port?.kind === 'output') this.ports.output(task.node).subscribe(() => {});
    return port;
  }

  private inTurn<T>(move: () => Promise<T>): Promise<T> {
    const moved = this.latestMove.then(move).then(async (result) => {
      // Tasks may take time to close, and the test must hear of the error now.
      while (this.coordinator.isClosing && !this.isOver && this.calls.methods.includes('close'))
        await this.runUntil(await this.nextMoment());
      if (this.isOver) await this.coordinator.done;
      return result;
    });
    this.latestMove = moved.catch(() => {});
    return moved;
  }

  private async runUntil(untilMs: number): Promise<void> {
    while ((await this.loop.rest()) <= untilMs) this.clock.fireNext();
    this.clock.skipTo(untilMs);
  }

  /** Time leaps to the next alarm, unless a call may be waiting for real I/O, which that would time out. */
  private async nextMoment(): Promise<number> {
    const { clock } = this;
    // A stop does not wait for `nextTuple`.
    const isCalling = this.calls.methods.some((method) => !this.coordinator.isStopping || method !== 'nextTuple');
    if (clock.nextAtMs < Infinity && (clock.sleepers > 0 || !isCalling)) return clock.nextAtMs;
    await scheduler.wait(1);
    return clock.now() + 1;
  }

  private lateError(verb: string, timeoutMs: number): WaterspoutError {
    const leftovers = unfinishedWork(this.run);
    const why = leftovers.length > 0 ? listLeftovers(leftovers) : ' If a spout never calls out.end(), use stop().';
    return new WaterspoutError('TIMEOUT', `The run did not ${verb} within ${timeoutMs} ms of virtual time.${why}`);
  }
}
