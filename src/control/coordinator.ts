import { EventEmitter } from 'node:events';
import type { Clock } from '../base/clock.js';
import { WaterspoutError } from '../base/errors.js';
import type { Change } from '../base/options.js';
import type { Abilities } from '../executor/commands.js';
import { Collector, type Metrics } from '../metrics/collector.js';
import { Observer } from '../metrics/observer.js';
import type { Reading, RunState } from '../metrics/reading.js';
import type { Report, Run } from '../task/runtime.js';
import { tasksOn } from '../topology/plan.js';
import type { Crew, CrewEvents, Death } from './crew.js';
import { Drain } from './drain.js';
import { Ending } from './ending.js';
import { HookCalls, type Hooks } from './hooks.js';
import { type Governor, stoppedError } from './rebalance/governor.js';
import { Rebalancer } from './rebalance/rebalancer.js';
import { type Overseer, Recovery } from './recovery.js';
import { Interrupted, Roster } from './roster.js';
import type { Polling } from './settle.js';

export const DEFAULT_STOP_MS = 30_000;

/** Leads a run from its start to its end, and hears all that its tasks report. */
export class Coordinator
  extends EventEmitter<{ started: []; stopping: []; draining: []; switching: [isActive: boolean] }>
  implements Overseer, Governor, CrewEvents
{
  readonly collector: Collector;
  readonly untracked = new Set<number>();
  readonly checkpoints = new Map<number, unknown>();
  isActive = true;
  isStopping = false;
  readonly roster: Roster;
  readonly recovery: Recovery;
  private readonly observer: Observer;
  private readonly rebalancer: Rebalancer;
  private readonly ending: Ending;
  private drain: Drain | null = null;
  /** The spout tasks that have not ended. */
  private readonly sources = new Set<number>();
  private inputChanged = Promise.withResolvers<void>();
  private isDraining = false;
  /** Changes of `isActive` and rebalances take turns. This is the end of the latest. */
  private switched: Promise<void> = Promise.resolve();
  private readonly hookCalls = new HookCalls((error) => this.fail(error));

  constructor(
    public run: Run,
    readonly crew: Crew<unknown>,
    private readonly clock: Clock,
    private readonly hooks: Hooks,
  ) {
    super();
    this.collector = new Collector(run.graph, run.board);
    this.observer = new Observer(run, this.collector, clock);
    this.roster = new Roster(crew, {
      report: (report) => this.report(report),
      died: (executor, death) => this.died(executor, death),
    });
    this.recovery = new Recovery(this.roster, this);
    this.rebalancer = new Rebalancer(this);
    this.ending = new Ending(this, this.roster, clock, crew, () => this.observer.close());
    for (const executor of run.plan.staffed) this.expectSpoutsOf(executor);
  }

  get done(): Promise<void> {
    return this.ending.done;
  }

  get isClosing(): boolean {
    return this.ending.isClosing;
  }

  get isEnding(): boolean {
    return this.isStopping || this.isClosing || this.isDraining;
  }

  get abilities(): Abilities {
    return (this.drain as Drain).abilities;
  }

  get threads(): number {
    const { staffed, executors } = this.run.plan;
    return staffed.filter((executor) => !executors[executor].onHost).length;
  }

  get isReady(): boolean {
    return this.state === 'running' || this.state === 'paused';
  }

  /** Resolves when every task is open, and the spouts are told to begin. */
  async start(): Promise<void> {
    try {
      this.crew.begin?.(this);
      this.roster.launchAll(this.run.plan);
      const abilities = await this.openAll();
      const polling: Polling = { ask: (question) => this.roster.ask(question), sleep: (ms) => this.sleep(ms) };
      this.drain = new Drain(polling, this.run.graph.stages.length, merge(abilities), () => this.ending.isFailing);
    } catch (error) {
      this.fail(error);
      await this.done;
    }
    this.crew.started?.();
    this.emit('started');
    void this.switchSpouts();
    this.lead(this.drain as Drain).catch((error) => this.fail(error));
  }

  setActive(isActive: boolean): Promise<void> {
    if (this.isStopping || this.isClosing)
      return Promise.reject(new WaterspoutError('STOPPED', 'The run has stopped, or is stopping'));
    this.isActive = isActive;
    this.emit('switching', isActive);
    return this.switchSpouts();
  }

  rebalance(change: Change, timeoutMs: number): Promise<void> {
    const changed = this.switched.then(() => this.rebalancer.rebalance(change, timeoutMs));
    this.switched = changed.catch(() => {});
    // What it waits for may never come, once the run is over.
    return this.ending.unlessOver(changed, stoppedError);
  }

  learn(abilities: readonly Abilities[]): void {
    (this.drain as Drain).abilities = merge([this.abilities, ...abilities]);
  }

  adopt(run: Run): void {
    this.run = run;
    this.observer.adopt(run);
    this.crew.adopt?.(run);
  }

  stop(timeoutMs: number): void {
    this.ending.setDeadline(timeoutMs);
    if (this.isStopping) return;
    this.isStopping = true;
    this.isActive = false;
    this.emit('stopping');
    this.rebalancer.interrupt();
    if (this.drain !== null) void this.switchSpouts();
    this.inputChanged.resolve();
  }

  async metrics(): Promise<Metrics> {
    if (!this.isClosing) await this.crew.refresh?.();
    return this.collector.read();
  }

  async observe(stacksOf: readonly number[]): Promise<Reading> {
    const lookAbroad = () => (this.isClosing ? undefined : this.crew.look?.(stacksOf));
    return { ...(await this.observer.observe(stacksOf, lookAbroad)), state: this.state };
  }

  linkBroke(first: number, second: number, reason: string): void {
    if (this.isClosing) return;
    const isNew = [first, second].some((executor) => this.roster.isRecruit(executor));
    if (isNew) this.roster.refuseRecruits(`its link broke: ${reason}`);
    else this.recovery.afterBreak(first, second, reason, this.tooLate);
  }

  fail(error: unknown): void {
    this.ending.abort(error);
    this.inputChanged.resolve();
  }

  now(): number {
    return this.clock.now();
  }

  after(delayMs: number, action: () => void): () => void {
    return this.ending.after(delayMs, action);
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.ending.after(delayMs, resolve));
  }

  report(report: Report): void {
    const { logger, onFailure } = this.hooks;
    if (report.type === 'ended') {
      this.sources.delete(report.task);
      this.inputChanged.resolve();
    } else if (report.type === 'broken') {
      this.ending.note(new WaterspoutError('FATAL', report.message, report));
      this.stop(DEFAULT_STOP_MS);
    } else if (report.type === 'aborted') {
      this.fail(new WaterspoutError('FATAL', report.message, report));
    } else if (report.type === 'failure') {
      if (onFailure === null) this.fail(new WaterspoutError('FATAL', report.message, report));
      else this.hookCalls.call('onFailure', () => onFailure(report.failure));
    } else if (report.type === 'log') {
      this.hookCalls.call('The logger', () => logger[report.level](report.fields, report.message));
    } else if (report.type === 'checkpoint') this.checkpoints.set(report.task, report.position);
    else if (report.type === 'damaged') this.linkBroke(...report.between, report.reason);
    else if (report.type === 'untracked') this.untracked.add(report.component);
    else if (report.type === 'series') this.collector.add(report.series);
    else this.observer.hear(report);
  }

  expectSpoutsOf(executor: number): void {
    const { graph, plan } = this.run;
    for (const task of tasksOn(plan, executor))
      if (graph.components[task.component].kind === 'spout') this.sources.add(task.id);
  }

  private get state(): RunState {
    if (this.isClosing) return 'ended';
    if (this.isStopping) return 'stopping';
    if (!this.roster.isWhole) return 'recovering';
    return this.isActive ? 'running' : 'paused';
  }

  /** A stop waits for no spout, but an input ends only once it has emitted all that it had accepted. */
  private get expectsInput(): boolean {
    const { graph, plan } = this.run;
    const isInput = (task: number) => graph.components[plan.tasks[task - 1].component].port !== null;
    return [...this.sources].some((task) => !this.isStopping || isInput(task));
  }

  private async openAll(): Promise<Abilities[]> {
    for (;;) {
      const opened = this.roster.ask((member) => member.open(this.checkpoints));
      if ((await completes(opened)) || this.isClosing) return opened;
    }
  }

  private async lead(drain: Drain): Promise<void> {
    while (!this.isClosing) {
      this.isDraining = !this.expectsInput;
      if (!this.isDraining) {
        await this.inputChanged.promise;
        this.inputChanged = Promise.withResolvers<void>();
        continue;
      }
      this.emit('draining');
      await this.switched;
      if (this.expectsInput) continue;
      // A restarted spout may have more to emit, so an interrupted drain first asks again whether the input is over.
      if (!(await completes(drain.run()))) continue;
      await this.hookCalls.settled();
      this.ending.close();
    }
  }

  private switchSpouts(): Promise<void> {
    const { isActive } = this;
    this.switched = this.switched.then(async () => {
      while (!this.isClosing && !(await completes(this.roster.ask((member) => member.setActive(isActive)))));
    });
    return this.switched;
  }

  private died(executor: number, death: Death): void {
    this.observer.noteDeath(executor, death);
    // Peers come and go at another's will, so losing one says nothing about whether the topology can start.
    const mayRejoin = this.drain === null && !this.isClosing && death.isOfProcess && this.run.settings.peers !== null;
    this.recovery.afterDeath(executor, death, mayRejoin ? null : this.tooLate);
  }

  /** Why nothing that is lost now can be made up for, or null. */
  private get tooLate(): string | null {
    if (this.drain === null) return 'it had not started yet';
    return this.isClosing || this.drain.hasFinished ? 'it was already finishing' : null;
  }
}

async function completes(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    if (error instanceof Interrupted) return false;
    throw error;
  }
}

function merge(abilities: readonly Abilities[]): Abilities {
  const stagesWith = (method: keyof Abilities) =>
    [...new Set(abilities.flatMap((each) => each[method]))].sort((a, b) => a - b);
  return { tick: stagesWith('tick'), finish: stagesWith('finish') };
}
