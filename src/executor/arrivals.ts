import { preview } from '../base/preview.js';
import type { BoltTask } from '../task/bolt-task.js';
import { immovable } from '../task/immovable.js';
import type { Run } from '../task/runtime.js';
import { type SpoutParcel, tryPackBack, unpackSpout } from '../task/spout-parcel.js';
import type { SpoutTask } from '../task/spout-task.js';
import type { Task } from '../task/task.js';
import { tasksOn } from '../topology/plan.js';
import type { Executor } from './executor.js';

/** The tasks that a rebalance opens on one executor, until that takes them on or they are discarded. */
export class Arrivals {
  readonly bolts: BoltTask[];
  private readonly spouts = new Map<SpoutTask, { isOpen: boolean }>();
  private readonly closings = new Map<Task, Promise<void>>();

  constructor(
    private readonly executor: Executor,
    private readonly next: Run,
  ) {
    const { graph, plan } = next;
    this.bolts = tasksOn(plan, executor.executor)
      .filter(({ since, component }) => since === plan.epoch && graph.components[component].kind === 'bolt')
      .map(({ id }) => executor.newTask(id, next) as BoltTask);
  }

  get tasks(): Task[] {
    return [...this.spouts.keys(), ...this.bolts];
  }

  async openBolts(): Promise<void> {
    for (const bolt of this.bolts) this.executor.book.equip(bolt);
    await Promise.all(this.bolts.map((bolt) => openDiverted(bolt, undefined)));
    for (const bolt of this.bolts) checkSeeds(bolt);
  }

  async openSpout(parcel: SpoutParcel, checkpoint: unknown): Promise<void> {
    const spout = newSpout(this.executor, parcel, this.next);
    const arrival = { isOpen: false };
    spout.probation.begin();
    this.spouts.set(spout, arrival);
    try {
      await openDiverted(spout, unpackSpout(spout, parcel, checkpoint));
    } finally {
      // From here `close` can clear its timers, and a loop that takes from its source must be stopped.
      spout.isDiscarded = false;
    }
    arrival.isOpen = true;
  }

  /** Once they are the executor's. */
  confirm(): void {
    for (const bolt of this.bolts) bolt.state?.clear();
    for (const spout of this.spouts.keys()) {
      spout.probation.pass();
      spout.reportEnd();
    }
  }

  /** Closes the spouts, and gives the parcels of those whose work is to go on. */
  async recallSpouts(): Promise<SpoutParcel[]> {
    const opened: SpoutTask[] = [];
    for (const [spout, { isOpen }] of this.spouts) {
      // Its `open` may never return, so it is only told to stop.
      if (!isOpen) {
        spout.isDiscarded = spout.isOpening;
        void this.discardSpout(spout);
      } else if (this.spouts.delete(spout)) opened.push(spout);
    }
    const parcels = opened.flatMap((spout) => tryPackBack(spout) ?? []);
    await this.executor.closeTasks(opened);
    return parcels;
  }

  async discard(): Promise<void> {
    for (const bolt of this.bolts) bolt.isDiscarded = !this.executor.isHalted;
    const spouts = [...this.spouts.keys()].map((spout) => this.discardSpout(spout));
    await Promise.all([...spouts, ...this.bolts.map((bolt) => this.close(bolt))]);
  }

  private discardSpout(spout: SpoutTask): Promise<void> {
    // Its trees go back to the task that it was to replace, unless the run is ending.
    spout.hasLeft ||= !this.executor.isHalted;
    return this.close(spout);
  }

  /** It has had no input, so nothing is lost if it fails to. */
  private close(task: Task): Promise<void> {
    return this.closings.getOrInsertComputed(task, () => task.close().catch(() => {}));
  }
}

export function newSpout(executor: Executor, { task }: SpoutParcel, run: Run): SpoutTask {
  const spout = executor.newTask(task, run) as SpoutTask;
  executor.book.equip(spout);
  return spout;
}

export function openDiverted(task: Task, restored: unknown): Promise<void> {
  task.diversion.begin();
  return task.open(restored);
}

/** The entries that arrive take the place of those that `open` made, which is no good if it has kept one of them. */
function checkSeeds(bolt: BoltTask): void {
  for (const [key, value] of bolt.state ?? []) {
    if (Object(value) !== value) continue;
    throw immovable(
      bolt,
      `puts an object in state() as it opens, under ${preview(key)}, and would miss the one that replaces it. ` +
        'Make each entry when it is first needed',
    );
  }
}
