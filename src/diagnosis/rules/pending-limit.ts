import { amount, duration, percent } from '../../base/amounts.js';
import type { Activity, ComponentActivity } from '../activity.js';
import { meanOf, sumOf, topOf } from '../figures.js';
import type { Rule, Suspicion } from '../finding.js';
import {
  downstreamOf,
  IDLE_CORES,
  idleCores,
  isSaturated,
  isShortOfCalls,
  lostShare,
  machineOf,
  quoted,
  spoutsOf,
} from './common.js';
import { lingeringShare } from './lingering.js';

const TO_AUTO = "Set its maxSpoutPending to 'auto'";

/** A fixed `maxSpoutPending` is so high that tuples time out in queues, or so low that the bolts have too little to do. */
export const pendingLimit: Rule = (activity) =>
  spoutsOf(activity)
    .filter(({ maxSpoutPending }) => maxSpoutPending !== 'auto')
    .flatMap((spout) => {
      const bolts = downstreamOf(activity, spout);
      return bolts.length === 0 ? [] : (tooHigh(activity, spout, bolts) ?? tooLow(activity, spout, bolts) ?? []);
    });

function tooHigh(activity: Activity, spout: ComponentActivity, bolts: ComponentActivity[]): Suspicion | null {
  const { messageTimeoutMs } = activity.settings;
  const { acked, timedOut } = spout.rates;
  const backlogOf = ({ tasks }: ComponentActivity) => Math.max(...tasks.map(({ shares }) => shares.backlogged));
  const slowest = topOf(bolts, backlogOf);
  const pending = sumOf(spout.tasks, ({ shares }) => shares.open);
  // By Little's law, so that it shows before the first timeout does.
  const waitMs = acked > 0 ? (pending * 1000) / acked : 0;
  const isMoving = slowest.rates.executed > 0 && pending > spout.tasks.length;
  if (backlogOf(slowest) < 0.5 || !isMoving || (timedOut === 0 && waitMs <= messageTimeoutMs)) return null;
  const outcome =
    timedOut > 0 ? `${amount(timedOut)} a second time out` : `they will take ${duration(waitMs)} and time out`;
  return {
    kind: 'pending-limit',
    component: spout.id,
    evidence:
      `With a maxSpoutPending of ${spout.maxSpoutPending}, ${quoted(spout.id)} has ${amount(Math.round(pending))} tuples pending. ` +
      `They queue for ${quoted(slowest.id)}, and ${outcome} after ${duration(messageTimeoutMs)}.`,
    advice: `${TO_AUTO}, which keeps the time in queues well below the timeout.`,
    cost: 2,
  };
}

function tooLow(activity: Activity, spout: ComponentActivity, bolts: ComponentActivity[]): Suspicion | null {
  const share = meanOf(spout.tasks, ({ shares }) => shares.atLimit);
  const machine = machineOf(activity, spout.tasks[0]);
  const tasks = bolts.flatMap((bolt) => bolt.tasks);
  // A spout also sits at its limit when something else sets the pace. A higher one would then only lengthen a queue.
  const hasOtherCause =
    tasks.some(isShortOfCalls) ||
    [...spout.tasks, ...tasks].some((task) => isSaturated(activity, task)) ||
    bolts.some((bolt) => lingeringShare(bolt) >= 0.5);
  if (share < 0.5 || spout.rates.acked === 0 || hasOtherCause || machine.spareCores < IDLE_CORES) return null;
  return {
    kind: 'pending-limit',
    component: spout.id,
    evidence:
      `${quoted(spout.id)} is at its maxSpoutPending of ${spout.maxSpoutPending} for ${percent(share)} of the time. ` +
      `No bolt is short of time, and ${idleCores(machine)}.`,
    advice: `${TO_AUTO}, or to at least ${8 * spout.tasks[0].limit}.`,
    cost: share * lostShare(machine, machine.cores - machine.spareCores),
  };
}
