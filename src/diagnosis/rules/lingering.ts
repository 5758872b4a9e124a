import { amount, duration, percent } from '../../base/amounts.js';
import type { Activity, ComponentActivity } from '../activity.js';
import { meanOf } from '../figures.js';
import type { Rule, Suspicion } from '../finding.js';
import {
  boltsOf,
  componentNamed,
  downstreamOf,
  IDLE_CORES,
  idleCores,
  inputsOf,
  isSaturated,
  machineOf,
  quoted,
  spoutsOf,
} from './common.js';

/** A shorter wait is worth telling of only if it holds up a spout. */
const LONG_WAIT_MS = 20;

export const lingeringShare = ({ tasks }: ComponentActivity) => meanOf(tasks, ({ shares }) => shares.lingering);

/** Batches leave because their time is up, and the cores have nothing to do meanwhile. */
export const lingering: Rule = (activity) =>
  boltsOf(activity)
    .filter(({ tasks }) => machineOf(activity, tasks[0]).spareCores >= IDLE_CORES)
    .flatMap((bolt) => inBolt(activity, bolt) ?? inTransport(activity, bolt) ?? []);

function inBolt(activity: Activity, bolt: ComponentActivity): Suspicion | null {
  const { batch, rates } = bolt;
  const share = lingeringShare(bolt);
  const size = rates.batches > 0 ? rates.executed / rates.batches : 0;
  if (batch === null || share < 0.5 || size >= batch.maxSize * 0.9) return null;
  const starved = spoutsOf(activity).find(
    (spout) =>
      downstreamOf(activity, spout).includes(bolt) && meanOf(spout.tasks, ({ shares }) => shares.atLimit) >= 0.5,
  );
  if (starved === undefined && batch.lingerMs < LONG_WAIT_MS) return null;
  return {
    kind: 'lingering',
    component: bolt.id,
    evidence:
      `${quoted(bolt.id)} spends ${percent(share)} of the time waiting up to ${duration(batch.lingerMs)} for batches of ` +
      `${batch.maxSize}${size > 0 ? `, and gets ${amount(size)}` : ''}, while ${idleCores(machineOf(activity, bolt.tasks[0]))}.` +
      (starved ? ` ${quoted(starved.id)} is at its maxSpoutPending, so no more can come.` : ''),
    advice: 'Lower its batch.lingerMs, or set it to 0: batches then grow by themselves under load.',
    cost: starved ? 0.95 * share : 0.3 * share,
  };
}

/** A sender that never runs out of work flushes only by `flushIntervalMs`. */
function inTransport(activity: Activity, bolt: ComponentActivity): Suspicion | null {
  const { flushIntervalMs } = activity.settings;
  const senders = inputsOf(activity, bolt).flatMap(({ from }) => componentNamed(activity, from).tasks);
  const threads = new Set(senders.map(({ thread }) => thread)).size;
  const task = bolt.tasks.find(
    (each) =>
      !isSaturated(activity, each) &&
      each.rates.frameTuples > 2 * each.rates.frames &&
      each.rates.frames <= (1.5 * threads * 1000) / flushIntervalMs,
  );
  if (flushIntervalMs < LONG_WAIT_MS || !task || !senders.every((sender) => isSaturated(activity, sender))) return null;
  return {
    kind: 'lingering',
    component: bolt.id,
    evidence:
      `Tuples for ${quoted(bolt.id)} wait up to ${duration(flushIntervalMs)} at their busy senders, and arrive in only ` +
      `${amount(task.rates.frames)} batches a second, while ${idleCores(machineOf(activity, task))}.`,
    advice: 'Lower transport.flushIntervalMs, or leave it at its default.',
    cost: 0.3,
  };
}
