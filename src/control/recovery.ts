import { type Fault, packFault, unpackFault } from '../ack/fault.js';
import { WaterspoutError } from '../base/errors.js';
import { messageOf } from '../base/preview.js';
import type { Report, Run } from '../task/runtime.js';
import { type TaskPlan, tasksOn } from '../topology/plan.js';
import { nameOf } from '../topology/refusal.js';
import { listTasks } from '../topology/task-label.js';
import type { Death } from './crew.js';
import { RestartLimit } from './restart-limit.js';
import type { Roster } from './roster.js';

/** What recovery needs of the coordinator. */
export interface Overseer {
  readonly run: Run;
  readonly isActive: boolean;
  readonly isClosing: boolean;
  /** The tasks that have emitted tuples that belong to no tree. */
  readonly untracked: ReadonlySet<number>;
  readonly checkpoints: ReadonlyMap<number, unknown>;
  expectSpoutsOf(executor: number): void;
  now(): number;
  /** Never resolves if the run is over first. */
  sleep(delayMs: number): Promise<void>;
  report(report: Report): void;
  fail(error: unknown): void;
}

/** By executor: the tasks of the plan before a rebalance that it had not passed on. */
type Unsaved = ReadonlyMap<number, readonly TaskPlan[]>;

/** Decides what the death of an executor means, and brings it back if that loses nothing in silence. */
export class Recovery {
  /** By executor. */
  private readonly limits: RestartLimit[] = [];
  private readonly ackedBefore: number[] = [];
  /** The executors whose replacements have been launched, and are not open yet. */
  private readonly opening = new Set<number>();
  /** Null, except while a rebalance is between two plans. */
  private postponed: ((unsaved: Unsaved) => void)[] | null = null;

  constructor(
    private readonly roster: Roster,
    private readonly overseer: Overseer,
  ) {}

  postpone(): void {
    this.postponed = [];
  }

  catchUp(unsaved: Unsaved): void {
    const postponed = this.postponed ?? [];
    this.postponed = null;
    for (const judge of postponed) judge(unsaved);
  }

  /** `tooLate` says why nothing can be restarted at this point of the run, or is null. */
  afterDeath(executor: number, death: Death, tooLate: string | null, unsaved?: Unsaved): void {
    if (this.postponed !== null && tooLate === null) {
      this.postponed.push((atTheEnd) => this.afterDeath(executor, death, null, atTheEnd));
      return;
    }
    const { graph, plan } = this.run;
    const own = tasksOn(plan, executor);
    const tasks = [...own, ...(unsaved?.get(executor) ?? []).filter(({ id }) => !own.some((task) => task.id === id))];
    if (tasks.length === 0) return;
    this.overseer.expectSpoutsOf(executor);
    const fixed = tasks.filter((task) => !graph.components[task.component].restartable);
    const verdict =
      tooLate ??
      (fixed.length > 0
        ? `${listTasks(graph, fixed)} ${fixed.length > 1 ? 'are' : 'is'} not restartable`
        : this.backoffOf(executor, tasks));
    if (typeof verdict === 'string') {
      const message = `${death.message}\nThe thread of ${listTasks(graph, tasks)} is lost, and the run ends because ${verdict}.`;
      this.overseer.fail(new WaterspoutError('FATAL', message, { cause: death.cause }));
      return;
    }
    const culprit = death.task === undefined ? tasks[0] : (plan.tasks.at(death.task - 1) ?? tasks[0]);
    const isKnown = death.task !== undefined || tasks.every((task) => task.component === culprit.component);
    const component = isKnown ? graph.components[culprit.component].id : null;
    const fault = unpackFault(
      packFault({ kind: 'lost', component, message: death.message, place: null, cause: death.cause }),
    );
    const fields = { tasks: tasks.map(({ id }) => id), backoffMs: verdict, err: death.cause };
    this.overseer.report({
      type: 'log',
      level: 'warn',
      fields,
      message: `${death.message}\nRestarting ${listTasks(graph, tasks)}.`,
    });
    // What was on its way between the two plans could have been for any tree.
    const failLost = () => this.failLost(tasks, fault, unsaved !== undefined);
    const recovered = own.length > 0 ? this.replace(executor, failLost, verdict) : this.roster.during(failLost);
    recovered.catch((error) => this.overseer.fail(error));
  }

  /** Both executors live on. `tooLate` is as for a death. */
  afterBreak(first: number, second: number, reason: string, tooLate: string | null): void {
    if (this.postponed !== null && tooLate === null) {
      this.postponed.push(() => this.afterBreak(first, second, reason, null));
      return;
    }
    const { overseer, roster, run } = this;
    if (![first, second].every((executor) => run.plan.staffed.includes(executor))) return;
    const [one, other] = [first, second].map((executor) => run.plan.executors[executor].worker).sort((a, b) => a - b);
    const message = `The link between workers ${one} and ${other} broke: ${reason}`;
    if (tooLate !== null) {
      overseer.fail(
        new WaterspoutError('FATAL', `${message}\nTuples may have been lost, and the run ends because ${tooLate}.`),
      );
      return;
    }
    overseer.report({
      type: 'log',
      level: 'warn',
      fields: { workers: [one, other] },
      message: `${message}\nReconnecting.`,
    });
    const fault: Fault = { kind: 'lost', component: null, message, place: null };
    const tasks = [first, second].flatMap((executor) => tasksOn(run.plan, executor));
    roster.mend(first, second, () => this.failLost(tasks, fault, false)).catch((error) => overseer.fail(error));
  }

  private get run(): Run {
    return this.overseer.run;
  }

  private async failLost(tasks: readonly TaskPlan[], fault: Fault, failsAll: boolean): Promise<void> {
    this.reportUntracked(tasks, fault);
    const bolts = tasks.map((task) => task.component).filter((at) => this.run.graph.components[at].kind === 'bolt');
    const components = [...new Set(failsAll ? this.run.graph.components.keys() : bolts)];
    await this.roster.tell((member) => member.failLost(components, fault));
  }

  private backoffOf(executor: number, tasks: readonly TaskPlan[]): number | string {
    const acked = tasks.reduce((sum, task) => sum + this.run.board.ofTask(task.id, 'acked'), 0);
    const hasAcked = acked > (this.ackedBefore[executor] ?? 0);
    this.ackedBefore[executor] = acked;
    this.limits[executor] ??= new RestartLimit();
    const hasOpened = !this.opening.delete(executor);
    return this.limits[executor].afterDeath(this.overseer.now(), { hasOpened, hasAcked });
  }

  /** Nobody knows where an untracked tuple is, so any that could have come this way may be lost. */
  private reportUntracked(tasks: readonly TaskPlan[], fault: Fault): void {
    const { graph } = this.run;
    const lost = new Set(tasks.map((task) => graph.components[task.component]));
    const source = graph.components.find(
      (node) =>
        (lost.has(node) || [...node.downstream].some((bolt) => lost.has(bolt))) &&
        this.overseer.untracked.has(node.index),
    );
    if (source === undefined) return;
    const message =
      `${fault.message}\nUntracked tuples from ${nameOf(source)} may have been lost with ${listTasks(graph, tasks)}. ` +
      'Track them, so that they can be replayed, or start with onFailure to go on without them.';
    this.overseer.report({
      type: 'failure',
      message,
      cause: fault.cause,
      failure: { kind: 'lost', component: fault.component, message, attempt: 1 },
    });
  }

  private async replace(executor: number, failLost: () => Promise<void>, backoffMs: number): Promise<void> {
    const { roster, overseer } = this;
    // Trees fail only once nobody sends into the old rings, or their replays could be lost the same way.
    await roster.relink(executor);
    await failLost();
    await overseer.sleep(backoffMs);
    if (overseer.isClosing) return;
    this.opening.add(executor);
    const member = roster.launchOne(executor);
    try {
      await member.open(overseer.checkpoints);
    } catch (error) {
      await member.close().catch(() => {});
      if (!roster.has(member)) return;
      roster.lose(executor, {
        message: messageOf(error),
        cause: error instanceof WaterspoutError ? error.cause : error,
      });
      return;
    }
    if (roster.has(member)) this.opening.delete(executor);
    await member.setActive(overseer.isActive);
    // A thread's last answer can come in the same turn as its death, which has then begun another replacement.
    if (roster.has(member)) roster.restore(executor);
  }
}
