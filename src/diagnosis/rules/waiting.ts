import { counted, duration, percent } from '../../base/amounts.js';
import { meanOf, topOf } from '../figures.js';
import type { Rule } from '../finding.js';
import { boltsOf, IDLE_CORES, idleCores, isSaturated, isShortOfCalls, machineOf, quoted } from './common.js';
import { isSkewed } from './skew.js';

/** What it awaits has limits too, and those cannot be seen from here. */
const LARGEST_STEP = 16;

/** Tuples queue for a bolt that may start no more calls, although its thread could run them. */
export const waiting: Rule = (activity) =>
  boltsOf(activity).flatMap((bolt) => {
    const short = bolt.tasks.filter((task) => isShortOfCalls(task) && !isSaturated(activity, task));
    if (short.length === 0 || isSkewed(activity, bolt)) return [];
    const task = topOf(short, ({ shares }) => shares.backlogged);
    const machine = machineOf(activity, task);
    if (machine.spareCores < IDLE_CORES) return [];
    const { work } = activity.threads[task.thread];
    const step = Math.max(2, Math.min(LARGEST_STEP, Math.floor(0.8 / work)));
    const callMs = (task.shares.open * 1000) / (task.rates.batches || task.rates.executed);
    return {
      kind: 'waiting',
      component: bolt.id,
      evidence:
        `${quoted(bolt.id)} awaits promises ${percent(meanOf(short, ({ shares }) => shares.waiting))} of the time, ` +
        `${counted(task.limit, 'call')} at once and ${duration(callMs)} each. Tuples queue for it, while ${idleCores(machine)}.`,
      advice:
        bolt.port === null
          ? `Raise its concurrency from ${task.limit} to ${task.limit * step}, if what it calls can take that many at once.`
          : 'Its reader on the host takes one tuple at a time. Do the waiting in a bolt with concurrency before it.',
      cost: 0.9 * (1 - 1 / step),
    };
  });
