import type { Fault } from '../ack/fault.js';
import type { Router } from '../routing/router.js';
import type { BoltTask } from '../task/bolt-task.js';
import { checkWeight } from '../task/immovable.js';
import { Manifest } from '../task/manifest.js';
import type { Run } from '../task/runtime.js';
import { Shelf } from '../task/shelf.js';
import { inspectSpout, type SpoutParcel, tuplesAnchoring, unpackSpout, whyAnchored } from '../task/spout-parcel.js';
import type { SpoutTask } from '../task/spout-task.js';
import type { Task } from '../task/task.js';
import { isKept } from '../topology/plan.js';
import { Arrivals, newSpout, openDiverted } from './arrivals.js';
import type { Holds, Steps, Unseating } from './commands.js';
import type { Executor } from './executor.js';
import { type Parcel, packParcels, unpackParcels } from './parcels.js';

/** What a changeover needs of the agent. */
export interface Cycling {
  /** No more duty cycles, and nothing is read from the links. */
  suspend(): void;
  resume(): void;
}

/** One executor's part in one rebalance. `commands.ts` has the order of its steps. */
export class Changeover implements Steps {
  readonly arrivals: Arrivals;
  private readonly router: Router | null;
  private manifests: readonly Manifest[] = [];
  private readonly wasDraining: boolean;

  constructor(
    private readonly executor: Executor,
    private readonly next: Run,
    private readonly cycling: Cycling,
  ) {
    this.arrivals = new Arrivals(executor, next);
    const bolts = [...executor.bolts.filter((bolt) => !this.isLeaving(bolt)), ...this.arrivals.bolts];
    this.router = next.plan.staffed.includes(executor.executor) ? executor.newRouter(next, bolts) : null;
    this.wasDraining = executor.isDraining;
  }

  async pause(): Promise<void> {
    const { executor } = this;
    executor.isPaused = executor.isDraining = true;
    executor.wake();
    for (const spout of executor.spouts) {
      spout.sitsOutPause = !this.isLeaving(spout);
      if (spout.sitsOutPause) spout.diversion.begin();
    }
    for (const bolt of executor.bolts) if (bolt.node.port?.kind === 'output') Shelf.putBefore(bolt);
    await Promise.all(this.leavingSpouts.map((spout) => spout.setActive(false)));
  }

  async holds(): Promise<Holds> {
    const spouts = this.leavingSpouts.filter((spout) => tuplesAnchoring(spout) > 0);
    const pulls = this.leavingSpouts.filter((spout) => spout.isPulling).length;
    const counts = [
      pulls,
      ...spouts.map(tuplesAnchoring),
      ...this.executor.bolts.map((bolt) => this.looseInputsOf(bolt)),
    ];
    return { count: counts.reduce((sum, count) => sum + count, 0), spouts: spouts.map(({ node }) => node.index) };
  }

  /** What a bolt has gathered outside `state` does not move, and a tick is its way to pass that on. */
  async tickEarly(stage: number, spouts: readonly number[]): Promise<void> {
    const { graph, bolts } = this.executor;
    const isInTheWay = (bolt: BoltTask) =>
      bolt.inputs.size > 0 && spouts.some((spout) => graph.components[spout].downstream.has(bolt.node));
    const due = bolts.filter((bolt) => bolt.node.stage === stage && (this.givesAway(bolt) || isInTheWay(bolt)));
    await Promise.all(due.map((bolt) => bolt.phases.lastTick(true)));
  }

  async freeze(): Promise<void> {
    for (const task of this.executor.tasks) task.diversion.begin();
    this.executor.tracker.keepBack();
  }

  async inspect(): Promise<void> {
    let bytes = 0;
    this.manifests = this.executor.bolts.map((bolt) => new Manifest(bolt, this.next.plan));
    for (const manifest of this.manifests) {
      manifest.checkInputs();
      bytes += manifest.bytes;
      checkWeight(manifest.task, bytes);
    }
  }

  async unseat(): Promise<Unseating> {
    const { executor, leavingSpouts } = this;
    const anchors = leavingSpouts.flatMap((spout) => whyAnchored(spout) ?? []);
    if (anchors.length > 0) return { parcels: [], anchors };
    const parcels = leavingSpouts.map(inspectSpout).map((pack) => pack());
    await executor.closeTasks(leavingSpouts);
    return { parcels, anchors };
  }

  async seat(parcels: readonly SpoutParcel[], checkpoints: ReadonlyMap<number, unknown>): Promise<void> {
    await Promise.all(parcels.map((parcel) => this.arrivals.openSpout(parcel, checkpoints.get(parcel.task))));
  }

  async leave(): Promise<Parcel[]> {
    const { executor } = this;
    const leaving = executor.bolts.filter((bolt) => this.isLeaving(bolt));
    this.cycling.suspend();
    const parcels = packParcels(executor, this.next.plan, this.manifests);
    for (const bolt of leaving) bolt.isReplaced = true;
    await executor.closeTasks(leaving);
    return parcels;
  }

  async enter(parcels: readonly Parcel[]): Promise<void> {
    const { executor, next } = this;
    executor.adopt(next, this.router as Router, [...executor.tasks, ...this.arrivals.tasks]);
    this.arrivals.confirm();
    this.thaw(() => unpackParcels(executor, parcels));
  }

  recall(): Promise<SpoutParcel[]> {
    return this.arrivals.recallSpouts();
  }

  async reseat(
    parcels: readonly SpoutParcel[],
    checkpoints: ReadonlyMap<number, unknown>,
    loss: Fault | null,
  ): Promise<void> {
    const { executor } = this;
    const openings = parcels.map((parcel) => {
      const spout = newSpout(executor, parcel, executor.run);
      const opening = openDiverted(spout, unpackSpout(spout, parcel, checkpoints.get(spout.id)));
      executor.setTasks([...executor.tasks, spout]);
      spout.reportEnd();
      if (loss !== null) spout.trees.failAll(loss);
      return opening;
    });
    await Promise.all(openings);
  }

  async cancel(): Promise<void> {
    const { executor } = this;
    if (executor.router !== null) {
      executor.post.keepOnly(executor.plan.staffed);
      this.thaw(() => {});
    }
    await this.arrivals.discard();
  }

  private get leavingSpouts(): SpoutTask[] {
    return this.executor.spouts.filter((spout) => this.isLeaving(spout));
  }

  private isLeaving(task: Task): boolean {
    return !isKept(this.next.plan, task.plan);
  }

  /** It is replaced, or some of its keys go to new tasks. */
  private givesAway(bolt: BoltTask): boolean {
    const [now, next] = [bolt.run, this.next].map(({ plan }) => plan.components[bolt.node.index].tasks.length);
    return this.isLeaving(bolt) || next > now;
  }

  private looseInputsOf(bolt: BoltTask): number {
    return bolt.inputs.size > 0 && this.givesAway(bolt) ? new Manifest(bolt, this.next.plan).looseInputs : 0;
  }

  /** `unpack` may have notices of its own to send. */
  private thaw(unpack: () => void): void {
    const { executor } = this;
    const errands = executor.tracker.takeErrands();
    executor.isPaused = false;
    executor.isDraining = this.wasDraining;
    this.cycling.resume();
    unpack();
    executor.tracker.run(errands);
    for (const bolt of executor.bolts) bolt.reviewSaturation();
    // Downstream first, since an emit can call the next bolt, whose own must be out by then.
    for (const task of executor.tasks.toReversed()) task.diversion.end();
  }
}
