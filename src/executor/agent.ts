import type { Fault } from '../ack/fault.js';
import type { Deferred } from '../base/promises.js';
import { deferred } from '../base/promises.js';
import type { Waiter } from '../link/addon-types.js';
import { type LinkEnd, openLink } from '../link/ring-link.js';
import { TaskCell } from '../metrics/board.js';
import { Gate } from '../task/gate.js';
import type { Run } from '../task/runtime.js';
import type { ComponentNode } from '../topology/graph.js';
import type { Abilities, Commands, Settling, Tally } from './commands.js';
import { DutyLoop } from './duty-loop.js';
import { Executor, type Surroundings } from './executor.js';
import { idlerFor } from './idler.js';

export interface Environment extends Omit<Surroundings, 'wake'> {
  /** Called only if there are other executors. */
  createWaiter(onWake: () => void): Waiter | null;
}

/** A running executor, and the coordinator's way to command it. */
export class Agent implements Commands {
  private readonly executor: Executor;
  private readonly loop: DutyLoop;
  private readonly waiter: Waiter | null;
  private opening: Promise<Abilities> | null = null;
  private probe: { readonly settling: Settling; readonly answer: Deferred<Tally> } | null = null;

  constructor(run: Run, index: number, ends: ReadonlyMap<number, LinkEnd>, environment: Environment) {
    const { clock } = environment;
    this.waiter = ends.size > 0 ? environment.createWaiter(() => this.loop.wakeNow()) : null;
    const awaitsAcks = () => this.executor.spouts.some(({ trees }) => trees.table.size > 0);
    const loop = new DutyLoop(clock, idlerFor(this.waiter, run, index, awaitsAcks), () => this.answerProbe());
    const links = new Map([...ends].map(([other, end]) => [other, openLink(end, this.waiter)]));
    this.loop = loop;
    this.executor = new Executor(run, index, links, { ...environment, wake: () => loop.wake() });
    loop.start(this.executor);
  }

  /** A start that the loss of a peer has interrupted asks again. */
  open(restored: ReadonlyMap<number, unknown>): Promise<Abilities> {
    this.opening ??= this.openTasks(restored);
    return this.opening;
  }

  private async openTasks(restored: ReadonlyMap<number, unknown>): Promise<Abilities> {
    const { tasks, bolts } = this.executor;
    await Promise.all(tasks.map((task) => task.open(restored.get(task.id))));
    const stagesWith = (method: 'tick' | 'finish') =>
      bolts.filter(({ bolt }) => bolt[method]).map(({ node }) => node.stage);
    return { tick: stagesWith('tick'), finish: stagesWith('finish') };
  }

  async setActive(isActive: boolean): Promise<void> {
    await Promise.all(this.executor.spouts.map((spout) => spout.setActive(isActive)));
  }

  settle(settling: Settling): Promise<Tally> {
    const { executor } = this;
    executor.isDraining = true;
    executor.hasFinished ||= settling.hasFinished;
    if (settling.sealsSpouts) for (const spout of executor.spouts) spout.gate |= Gate.sealed;
    for (const bolt of executor.bolts)
      if (settling.hasFinished && bolt.node.stage < settling.sealsBefore) bolt.gate |= Gate.sealed;
    this.probe = { settling, answer: deferred() };
    this.loop.wake();
    return this.probe.answer.promise;
  }

  async tick(stage: number, onlyWithNews: boolean): Promise<void> {
    await Promise.all(this.boltsOf(stage).map((bolt) => bolt.phases.lastTick(onlyWithNews)));
  }

  async finish(stage: number): Promise<void> {
    await Promise.all(this.boltsOf(stage).map((bolt) => bolt.phases.finish()));
  }

  async relink(dead: number, end: LinkEnd): Promise<void> {
    const { executor } = this;
    executor.router.relink(dead, openLink(end, this.waiter));
    executor.dropInputs((share) => executor.tracker.executorOf(share.owner) === dead);
    this.loop.wake();
  }

  async failLost(lost: readonly number[], fault: Fault): Promise<void> {
    const { plan, spouts, relays } = this.executor;
    const reachesDead = ({ downstream }: ComponentNode) =>
      [...downstream].some((bolt) => plan.components[bolt.index].tasks.some((task) => lost.includes(task.executor)));
    for (const spout of spouts) if (reachesDead(spout.node)) spout.trees.failAll(fault);
    relays.failThoseOf(reachesDead, fault);
    this.loop.wake();
  }

  async close(): Promise<void> {
    const { executor } = this;
    this.stop();
    const closings = await Promise.allSettled(executor.tasks.map((task) => task.close()));
    for (const closing of closings) if (closing.status === 'rejected') throw closing.reason;
  }

  /** No more cycles, and no calls to the user's code. */
  stop(): void {
    this.executor.halt();
    this.executor.post.close();
    this.loop.stop();
  }

  private boltsOf(stage: number) {
    return this.executor.bolts.filter((bolt) => bolt.node.stage === stage);
  }

  private answerProbe(): void {
    if (this.probe === null) return;
    const { tasks, bolts, spouts, post, tracker } = this.executor;
    const { settling, answer } = this.probe;
    if (!post.isEmpty || tracker.expired.size > 0 || !tasks.every((task) => task.isQuiet)) return;
    const holders = bolts.filter((bolt) => bolt.node.stage < settling.heldBefore && bolt.inputs.size > 0);
    // What was held upstream, or is replayed, can arrive after the last tick, and must not wait for `tickMs`.
    for (const holder of holders) void holder.phases.lastTick(true);
    if (holders.length > 0) return;
    this.probe = null;
    answer.resolve({
      ...post.tally,
      spoutEmits: spouts.reduce((sum, { cells, at }) => sum + cells[at + TaskCell.emitted], 0),
    });
  }
}
