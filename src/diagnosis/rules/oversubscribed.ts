import { amount, counted, percent } from '../../base/amounts.js';
import type { Activity, ComponentActivity } from '../activity.js';
import type { Contender, MachineActivity } from '../cpu.js';
import { sumOf, topOf } from '../figures.js';
import type { Rule } from '../finding.js';
import { withFlags } from '../rebalance-command.js';
import { quoted } from './common.js';

const demandOf = ({ cpu, starved }: Contender) => cpu + starved;

/** More of the run's own threads want a core than there are cores. */
export const oversubscribed: Rule = (activity) =>
  activity.machines.flatMap((machine) => {
    const { contenders, cores } = machine;
    const mostCpu = Math.max(...contenders.map(({ cpu }) => cpu));
    // V8's helpers wait for a core too, and do little with it.
    const busy = contenders.filter((each) => demandOf(each) >= 0.3 && each.cpu >= 0.4 * mostCpu);
    const demand = sumOf(busy, demandOf);
    const starved = sumOf(busy, (each) => each.starved) / demand;
    if (busy.length <= Math.max(1, cores) || demand < 1.4 * cores || starved < 0.25) return [];
    const others = busy.filter(({ thread }) => thread === null).length;
    // Too many executors also keep V8's helpers busy, so they are blamed first.
    const isPool = others > 1 && busy.length - others <= Math.ceil(cores);
    const { component, advice } = isPool ? blamePool(activity, machine) : blameExecutors(activity, machine);
    return {
      kind: 'oversubscribed',
      component: component.id,
      evidence:
        `${busy.length} busy threads share ${counted(cores, 'core')}, and spend ${percent(starved)} of their time waiting for one.` +
        (isPool
          ? ` ${others} of them are no executors, and ${quoted(component.id)} is the likeliest to use them.`
          : ''),
      advice,
      cost: 0.5 + starved / 2,
    };
  });

/** Nothing says whose a thread is. Whoever gives a pool its work awaits it, or blocks on it. */
function blamePool(activity: Activity, machine: MachineActivity) {
  const timeOf = ({ tasks, kind }: ComponentActivity) =>
    sumOf(tasks, ({ worker, shares }) =>
      machine.workers.includes(worker) ? shares.busy + shares.waiting * (kind === 'bolt' ? 1 : 0.5) : 0,
    );
  const component = topOf(activity.components, timeOf);
  return {
    component,
    advice:
      `Keep the threads that ${quoted(component.id)} uses to ${amount(Math.max(1, Math.floor(machine.cores)))} in all: lower its parallelism or concurrency, ` +
      "or the size of its pool, such as UV_THREADPOOL_SIZE, OMP_NUM_THREADS or its library's own option.",
  };
}

function blameExecutors({ components, settings, threads }: Activity, { workers, cores }: MachineActivity) {
  const component = topOf(components, ({ tasks }) =>
    sumOf(tasks, ({ worker, load }) => (workers.includes(worker) ? load : 0)),
  );
  const whole = Math.max(1, Math.floor(cores));
  const running = workers.filter((worker) =>
    threads.some((thread) => thread.worker === worker && !thread.onHost),
  ).length;
  const each = Math.max(1, Math.floor(whole / running));
  if (component.isolated) {
    const advice = `Each task of ${quoted(component.id)} has a thread of its own. Lower its parallelism to ${whole}, or drop isolated: true.`;
    return { component, advice };
  }
  if (running > whole) {
    const flags = settings.workers > 0 ? withFlags(`--workers ${whole} --threads 1`) : ', of one thread each.';
    return { component, advice: `Run at most ${counted(whole, 'worker')} on this machine${flags}` };
  }
  const fewer = Math.max(1, Math.min(each, settings.threads - 1));
  return {
    component,
    advice: `Add cores, or run ${counted(fewer, 'thread')} in each worker${withFlags(`--threads ${fewer}`)}`,
  };
}
