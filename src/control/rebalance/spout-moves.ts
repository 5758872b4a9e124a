import type { Fault } from '../../ack/fault.js';
import { WaterspoutError } from '../../base/errors.js';
import type { Run } from '../../task/runtime.js';
import type { Anchoring, SpoutParcel } from '../../task/spout-parcel.js';
import { isKept, type Plan } from '../../topology/plan.js';
import type { Member } from '../crew.js';
import { awaitTasks } from './commit.js';
import type { Governor } from './governor.js';

const LOST_MEANWHILE: Fault = {
  kind: 'lost',
  component: null,
  message: 'a thread or link was lost while its spout was being moved',
  place: null,
};

/**
 * Moves spout tasks. Each is closed before the next one opens, since a source may have room for only one reader, and
 * may learn its position only from `close`. So calling it off takes a second move, back.
 */
export class SpoutMoves {
  private readonly parcels = new Map<number, SpoutParcel>();
  /** As the old tasks left them. */
  private checkpoints: ReadonlyMap<number, unknown> = new Map();

  constructor(
    private readonly governor: Governor,
    private readonly next: Run,
  ) {}

  get isEmpty(): boolean {
    const { graph, plan } = this.governor.run;
    return plan.tasks.every(
      (task) => graph.components[task.component].kind !== 'spout' || isKept(this.next.plan, task),
    );
  }

  /** Closes the old tasks. Returns those that something keeps where they are. */
  async unseat(): Promise<Anchoring[]> {
    const { governor } = this;
    const refusals: unknown[] = [];
    const unseat = (member: Member<unknown>) =>
      member.change('unseat').catch((error) => {
        if (error instanceof WaterspoutError && error.code === 'FATAL') governor.fail(error);
        refusals.push(error);
        return { parcels: [], anchors: [] };
      });
    const answers = await awaitTasks(governor, governor.roster.tell(unseat));
    this.keep(answers.flatMap(({ parcels }) => parcels));
    this.checkpoints = new Map(governor.checkpoints);
    if (refusals.length > 0) throw refusals[0];
    return answers.flatMap(({ anchors }) => anchors);
  }

  async seat(): Promise<void> {
    const { governor, next, checkpoints } = this;
    await governor.roster.tellAll((member, at) => member.change('seat', this.parcelsFor(next.plan, at), checkpoints));
  }

  /** `hasLost` says whether their trees could have missed the news of a loss. */
  async undo(hasLost: () => boolean): Promise<void> {
    if (this.parcels.size === 0) return;
    const { governor } = this;
    const { roster, checkpoints, run } = governor;
    const recalled = (
      await awaitTasks(
        governor,
        roster.tellAll((member) => member.change('recall')),
      )
    ).flat();
    for (const task of this.parcels.keys())
      if (!recalled.some((parcel) => parcel.task === task)) checkpoints.set(task, this.checkpoints.get(task));
    this.keep(recalled);
    const loss = hasLost() ? LOST_MEANWHILE : null;
    const reseat = roster.tell((member, at) =>
      member.change('reseat', this.parcelsFor(run.plan, at), checkpoints, loss),
    );
    await awaitTasks(governor, reseat);
  }

  private keep(parcels: readonly SpoutParcel[]): void {
    for (const parcel of parcels) this.parcels.set(parcel.task, parcel);
  }

  private parcelsFor(plan: Plan, executor: number): SpoutParcel[] {
    return [...this.parcels.values()].filter(({ task }) => plan.tasks[task - 1].executor === executor);
  }
}
