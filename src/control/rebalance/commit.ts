import { WaterspoutError } from '../../base/errors.js';
import type { Parcel } from '../../executor/parcels.js';
import type { Run } from '../../task/runtime.js';
import { type TaskPlan, tasksOn } from '../../topology/plan.js';
import { listLeftovers, stuckTasks } from '../leftovers.js';
import { type Governor, stoppedError, within } from './governor.js';

/** What tasks get to close, or to open again, where there is no way back. */
const TASKS_MS = 30_000;
const RETIRE_MS = 2000;

/** The part of a rebalance that only goes forward. Losses are judged once it is over, by the new plan. */
export async function commit(governor: Governor, next: Run): Promise<void> {
  const { roster, recovery, crew, run } = governor;
  const isBolt = ({ component }: TaskPlan) => run.graph.components[component].kind === 'bolt';
  /** By executor: the tasks that would be lost with it, beside those that the new plan gives it. */
  const unsaved = new Map(run.plan.staffed.map((at) => [at, tasksOn(run.plan, at).filter(isBolt)]));
  recovery.postpone();
  roster.enlist();
  try {
    const left = roster.tell(async (member, executor) => {
      if (!unsaved.has(executor)) return [];
      const parcels = await member.change('leave');
      unsaved.delete(executor);
      return parcels;
    });
    const parcels: Parcel[] = (await awaitTasks(governor, left)).flat();
    if (governor.isClosing) throw stoppedError();
    next.board.inherit(run.board);
    const discharged = roster.keepOnly(next.plan);
    governor.adopt(next);
    const entered = roster.tell(async (member, executor) => {
      await member.change(
        'enter',
        parcels.filter(({ to }) => to === executor),
      );
    });
    const activated = roster.tell((member) => member.setActive(governor.isActive));
    await entered;
    recovery.catchUp(unsaved);
    if (!(await within(governor, RETIRE_MS, discharged))) roster.abandonDischarged();
    await Promise.all([crew.tidy?.(), activated]);
  } catch (error) {
    governor.fail(error);
    throw error;
  }
}

/** Waits for tasks' own code. If that takes too long, the run ends. */
export async function awaitTasks<T>(governor: Governor, work: Promise<T>): Promise<T> {
  if (await within(governor, TASKS_MS, work)) return work;
  const message = `A rebalance waited ${TASKS_MS} ms for the tasks that it replaces, and cannot go back.`;
  const error = new WaterspoutError('FATAL', message + listLeftovers(stuckTasks(governor.run)));
  governor.fail(error);
  throw error;
}
