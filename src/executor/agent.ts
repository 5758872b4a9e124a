import type { Fault } from '../ack/fault.js';
import { isRelayOwner } from '../ack/owners.js';
import type { Waiter } from '../link/addon-types.js';
import type { Link } from '../link/link.js';
import { type LinkEnd, openLink } from '../link/ring-link.js';
import { Board, TaskCell } from '../metrics/board.js';
import type { BoltTask } from '../task/bolt-task.js';
import { Gate } from '../task/gate.js';
import type { Run } from '../task/runtime.js';
import type { ComponentNode } from '../topology/graph.js';
import { tasksOn } from '../topology/plan.js';
import { Changeover } from './changeover.js';
import type { Abilities, Commands, Epoch, Settling, Steps, Survey, Tally } from './commands.js';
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
  private waiter: Waiter | null = null;
  private changeover: Changeover | null = null;
  private opening: Promise<Abilities> | null = null;
  private probe: { readonly settling: Settling; readonly answer: PromiseWithResolvers<Tally> } | null = null;

  /** It does nothing until it is told to `open`, or a rebalance lets it `enter`. */
  constructor(
    run: Run,
    index: number,
    ends: ReadonlyMap<number, LinkEnd>,
    private readonly environment: Environment,
  ) {
    this.executor = new Executor(run, index, { ...environment, wake: () => this.loop.wake() });
    this.loop = new DutyLoop(environment.clock, this.executor, () => this.answerProbe());
    for (const [other, end] of ends) this.executor.post.connect(other, this.openLink(end));
  }

  get board(): Board {
    return this.executor.board;
  }

  /** A start that the loss of a peer has interrupted asks again. */
  open(restored: ReadonlyMap<number, unknown>): Promise<Abilities> {
    this.opening ??= this.openTasks(restored);
    return this.opening;
  }

  private async openTasks(restored: ReadonlyMap<number, unknown>): Promise<Abilities> {
    const { executor } = this;
    const tasks = tasksOn(executor.plan, executor.executor).map(({ id }) => executor.newTask(id, executor.run));
    executor.adopt(executor.run, executor.newRouter(executor.run, tasks), tasks);
    for (const task of tasks) executor.book.equip(task);
    this.resume();
    await Promise.all(executor.tasks.map((task) => task.open(restored.get(task.id))));
    return abilitiesOf(executor.bolts);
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
    this.probe = { settling, answer: Promise.withResolvers() };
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
    const peer = executor.post.connect(dead, this.openLink(end));
    executor.router?.relink(peer);
    executor.dropInputs((share) => executor.tracker.executorOf(share.owner) === dead);
    this.loop.wake();
  }

  async failLost(components: readonly number[], fault: Fault): Promise<void> {
    const { executor } = this;
    const reachesDead = ({ downstream }: ComponentNode) =>
      [...downstream].some(({ index }) => components.includes(index));
    for (const spout of executor.spouts) spout.outcomes.failLost(components, fault);
    executor.relayTables.failThoseOf(reachesDead, fault);
    // No tree is left then, and a relay that was lost on its way to another executor cannot say so itself.
    if (components.length === executor.graph.components.length) executor.dropInputs(({ owner }) => isRelayOwner(owner));
    this.loop.wake();
  }

  async survey(): Promise<Survey> {
    const { spouts, bolts, tasks } = this.executor;
    const handing = [...spouts.filter(({ spout }) => spout.handOver), ...bolts.filter(({ state }) => state !== null)];
    return {
      handOver: handing.map(({ node }) => node.index),
      countsKnown: tasks.flatMap(({ node, countsKnown }) => [...countsKnown].map((of) => [node.index, of] as const)),
    };
  }

  async prepare({ plan, settings, memory }: Epoch, ends: ReadonlyMap<number, LinkEnd>): Promise<Abilities> {
    const { executor, loop } = this;
    const isNew = executor.plan.epoch === plan.epoch;
    const next = isNew ? executor.run : { ...executor.run, plan, settings, board: new Board(plan, memory) };
    for (const [other, end] of ends) executor.post.introduce(other, this.openLink(end));
    const changeover = new Changeover(executor, next, { suspend: () => loop.suspend(), resume: () => this.resume() });
    this.changeover = changeover;
    await changeover.arrivals.openBolts();
    return abilitiesOf(changeover.arrivals.bolts);
  }

  change<Step extends keyof Steps>(step: Step, ...args: Parameters<Steps[Step]>): ReturnType<Steps[Step]> {
    const { changeover } = this;
    if (step === 'enter' || step === 'cancel') this.changeover = null;
    // It has replaced one that died in the rebalance, or has closed. Only the steps that undo can reach it, with nothing to do.
    if (changeover === null) return Promise.resolve([]) as ReturnType<Steps[Step]>;
    return Reflect.apply(changeover[step], changeover, args);
  }

  async close(): Promise<void> {
    const { executor, changeover } = this;
    this.stop();
    await Promise.all([changeover?.arrivals.discard(), executor.closeTasks(executor.tasks)]);
  }

  /** No more cycles, and no calls to the user's code. */
  stop(): void {
    this.executor.halt();
    this.executor.post.close();
    this.loop.stop();
    this.waiter?.close();
    this.changeover = null;
  }

  private resume(): void {
    const { executor } = this;
    const awaitsAcks = () => executor.spouts.some(({ trees }) => trees.table.size > 0);
    this.loop.resume(idlerFor(this.waiter, executor, executor.executor, awaitsAcks));
  }

  private openLink(end: LinkEnd): Link {
    this.waiter ??= this.environment.createWaiter(() => this.loop.wakeNow());
    return openLink(end, this.waiter);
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

function abilitiesOf(bolts: readonly BoltTask[]): Abilities {
  const stagesWith = (method: keyof Abilities) =>
    bolts.filter(({ bolt }) => bolt[method]).map(({ node }) => node.stage);
  return { tick: stagesWith('tick'), finish: stagesWith('finish') };
}
