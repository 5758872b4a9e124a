import { duration, percent } from '../../base/amounts.js';
import type { TaskActivity } from '../activity.js';
import { topOf } from '../figures.js';
import type { Rule } from '../finding.js';
import { isSaturated, spoutsOf, taskName } from './common.js';

/** A long call that emits a tuple this often is only making a great many. */
const QUICK_TUPLE_MS = 0.01;
const SLOW_CALL_MS = 0.25;

const msPerTuple = ({ load, rates }: TaskActivity) => (load * 1000) / rates.emitted;

/** The share of its thread that its own code takes in slow calls. `slowMs` alone would include the bolts that it calls. */
function blockedShare(task: TaskActivity): number {
  const { shares, rates, load } = task;
  const afterAwaits = rates.emitted > 0 && msPerTuple(task) >= SLOW_CALL_MS ? load - shares.busy : 0;
  return msPerTuple(task) < QUICK_TUPLE_MS ? 0 : Math.min(shares.busy, rates.slowMs / 1000) + afterAwaits;
}

/** An isolated spout has said that it blocks, and has a thread for that. */
export const slowSpout: Rule = (activity) =>
  spoutsOf(activity).flatMap((spout) => {
    const task = topOf(spout.tasks, blockedShare);
    const share = blockedShare(task);
    // The other tasks of a busy thread take their turns too, which leaves it a smaller share.
    const least = isSaturated(activity, task) && msPerTuple(task) >= SLOW_CALL_MS ? 0.2 : 0.4;
    if (spout.isolated || spout.port !== null || share < least) return [];
    const pace = task.rates.emitted > 0 ? `${duration(msPerTuple(task))} for each tuple` : 'and emits nothing';
    return {
      kind: 'slow-spout',
      component: spout.id,
      evidence:
        `${taskName(spout, task)} blocks its thread in nextTuple, ack or fail ${percent(share)} of the time, ${pace}. ` +
        'Acks and the other tasks of that thread wait meanwhile.',
      advice:
        'Await I/O in place of blocking on it, return at once when there is nothing to emit, and leave heavy work to ' +
        'a bolt. If it has to block, set isolated: true.',
      cost: share,
      stackOf: task.id,
    };
  });
