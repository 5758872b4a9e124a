import { counted, duration, percent } from '../../base/amounts.js';
import type { Activity, ComponentActivity, TaskActivity } from '../activity.js';
import { sumOf, topOf } from '../figures.js';
import type { Rule } from '../finding.js';
import { withFlags } from '../rebalance-command.js';
import {
  boltsOf,
  IDLE_CORES,
  idleCores,
  inputsOf,
  isShortOfCpu,
  lostShare,
  machineOf,
  quoted,
  taskName,
} from './common.js';
import { isSkewed } from './skew.js';

/** A bolt takes the most of a thread that has no time left, and there are cores that could share its work. */
export const bottleneck: Rule = (activity) => {
  const everyTask = activity.components.flatMap(({ tasks }) => tasks);
  return boltsOf(activity).flatMap((bolt) => {
    const task = topOf(bolt.tasks, ({ load }) => load);
    const own = machineOf(activity, task);
    const unused = activity.machines.filter(
      ({ workers }) => !bolt.tasks.some(({ worker }) => workers.includes(worker)),
    );
    const machine = own.spareCores >= IDLE_CORES ? own : topOf([own, ...unused], ({ spareCores }) => spareCores);
    const isHeaviest = everyTask.every((other) => other.thread !== task.thread || other.load <= task.load);
    if (!isShortOfCpu(activity, task) || !isHeaviest || machine.spareCores < IDLE_CORES) return [];
    if (isSkewed(activity, bolt)) return [];
    const { work, onCore } = activity.threads[task.thread];
    const isBlocking = onCore < work / 2;
    return {
      kind: 'bottleneck',
      component: bolt.id,
      evidence:
        `${taskName(bolt, task)} takes ${percent(task.load)} of a thread that has no time left, at ` +
        `${duration((task.load * 1000) / task.rates.executed)} a tuple, while ${idleCores(machine)}` +
        (machine === own ? '.' : ' on another machine.') +
        (isBlocking ? ' For most of that time its calls are blocked, and use no CPU.' : ''),
      advice: adviceFor(activity, bolt, task, isBlocking),
      cost: task.load * lostShare(machine, Math.max(1, machine.cores - machine.spareCores)),
    };
  });
};

function adviceFor(activity: Activity, bolt: ComponentActivity, task: TaskActivity, isBlocking: boolean): string {
  const groupings = inputsOf(activity, bolt).map(({ grouping }) => grouping);
  if (bolt.port !== null) return 'It runs on the host, as one task. Move its work into a bolt before it.';
  if (bolt.fixedParallelism || groupings.every((grouping) => grouping === 'global' || grouping === 'all')) {
    const why = bolt.fixedParallelism ? 'it has fixedParallelism' : `of its ${groupings[0]}Grouping`;
    return `More tasks cannot share its work, because ${why}. Do what can be split in a parallel bolt before it.`;
  }
  if (isBlocking)
    return 'Make its calls async and set concurrency. If they must block, set isolated: true and raise its parallelism.';

  const { threads, settings, machines } = activity;
  const usable = sumOf(machines, ({ spareCores }) => spareCores) + sumOf(bolt.tasks, ({ load }) => load);
  const tasks = Math.max(bolt.tasks.length + 1, Math.round(usable));
  const workers = new Set(threads.map(({ worker }) => worker)).size;
  const allWorkers = activity.peer === null ? Math.max(1, settings.workers) : workers;
  const threadsEach = Math.min(Math.ceil(tasks / allWorkers), Math.ceil(machineOf(activity, task).cores));
  const moreThreads = !bolt.isolated && threadsEach > settings.threads ? ` --threads ${threadsEach}` : '';
  const name = /^[\w.-]+$/.test(bolt.id) ? bolt.id : 'NAME';
  const how = withFlags(`--parallelism ${name}=${tasks}${moreThreads}`);
  return `Give ${quoted(bolt.id)} ${counted(tasks, 'task')} in place of ${bolt.tasks.length}${how}`;
}
