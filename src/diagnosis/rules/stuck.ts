import { counted } from '../../base/amounts.js';
import type { Activity, ComponentActivity, TaskActivity } from '../activity.js';
import type { Rule, Suspicion } from '../finding.js';
import { ALWAYS, taskName } from './common.js';

const COST = 3;

/** A task has been in the same calls all the time, or its worker does not answer. Each component is named once. */
export const stuck: Rule = (activity) => {
  const ofComponents = activity.components.flatMap((component) =>
    component.tasks
      .flatMap((task) => inCall(activity, component, task) ?? inPromise(activity, component, task) ?? [])
      .slice(0, 1),
  );
  return [...activity.silentWorkers.flatMap((worker) => ofWorker(activity, worker)), ...ofComponents];
};

const standsStill = ({ rates }: TaskActivity) => rates.emitted + rates.executed + rates.acked + rates.failed === 0;
const timeOf = ({ seconds }: Activity) => `at least ${Math.round(seconds)} s`;

function inCall(activity: Activity, component: ComponentActivity, task: TaskActivity): Suspicion | null {
  const thread = activity.threads[task.thread];
  if (thread.hasCycled || task.load < ALWAYS || !standsStill(task)) return null;
  const isComputing = thread.onCore >= 0.5;
  // Blocking until there is input is what an isolated spout is for.
  if (component.kind === 'spout' && component.isolated && !isComputing) return null;
  return {
    kind: 'stuck',
    component: component.id,
    evidence: `${taskName(component, task)} has been in one call for ${timeOf(activity)}, ${isComputing ? 'computing' : 'blocked'}. Nothing else on its thread can run.`,
    advice: isComputing
      ? 'Look for a loop that does not end, or a regular expression that backtracks. If the work is that long, set isolated: true.'
      : 'Give the blocking call a timeout, or await it in place of blocking. If it has to block, set isolated: true.',
    cost: COST + 1,
    stackOf: task.id,
  };
}

/** A spout's promise may well wait for input. */
function inPromise(activity: Activity, component: ComponentActivity, task: TaskActivity): Suspicion | null {
  if (component.kind === 'spout' || task.shares.waiting < ALWAYS || task.open === 0 || !standsStill(task)) return null;
  const { hasCycled, work } = activity.threads[task.thread];
  // Its promises cannot settle while another task holds the thread.
  if (!hasCycled && work - task.load >= ALWAYS) return null;
  return {
    kind: 'stuck',
    component: component.id,
    evidence: `${taskName(component, task)} has ${counted(task.open, 'call')} in flight, and none has settled for ${timeOf(activity)}.`,
    advice:
      component.port === null
        ? 'Give what it awaits a timeout, such as AbortSignal.timeout, and check that every path settles its promise.'
        : 'Read the output with app.subscribe or app.readable, and check that its reader goes on reading.',
    cost: COST,
    ...(!hasCycled && { stackOf: task.id }),
  };
}

function ofWorker(activity: Activity, worker: number): Suspicion[] {
  const component = activity.components.find(({ tasks }) => tasks.some((task) => task.worker === worker));
  if (component === undefined) return [];
  const evidence = `Worker ${worker} has not answered for ${timeOf(activity)}, so its tasks make no progress.`;
  const advice = 'Check that its process runs and can be reached, and read its log.';
  return [{ kind: 'stuck', component: component.id, evidence, advice, cost: COST + 2 }];
}
