import { AsyncResource } from 'node:async_hooks';
import { type Clock, systemClock } from '../base/clock.js';
import { invalidOption } from '../base/option-rules.js';
import type { Options } from '../base/options.js';
import { Coordinator, type Hooks } from '../control/coordinator.js';
import { type Crew, type Launch, ringCrew } from '../control/crew.js';
import { LocalMember } from '../control/local-member.js';
import { prepareRun, withThreads } from '../control/prepare.js';
import { Ports } from '../ports/ports.js';
import { charterOf } from '../supervisor/charter.js';
import { systemEnvironment } from '../supervisor/environment.js';
import { launchThreads } from '../supervisor/thread-member.js';
import type { Run } from '../task/runtime.js';
import { assertNotImporting } from '../topology/load.js';
import type { Topology } from '../topology/topology.js';
import { type App, createApp } from './app.js';

/** Runs a topology. Resolves when every task is open. */
export async function start(topology: Topology, options?: Options): Promise<App> {
  assertNotImporting();
  const { run, hooks } = prepareRun(topology, options);
  const { workers, peers, index } = run.settings;
  if (index > 0) return follow(run, hooks);
  if (workers === 0 && peers === null) return lead(run, hooks, (launch) => ringCrew(run, launch));

  const { openCluster } = await import('../supervisor/workers/crews.js');
  const cluster = await openCluster(run, hooks.logger);
  const agreed = peers === null ? run : withThreads(run, Math.min(run.settings.threads, ...(await cluster.meet())));
  return lead(agreed, hooks, (launch) => cluster.crewFor(agreed, launch));
}

/** `crewOf` is given the way to start this process's own executors. */
async function lead(run: Run, hooks: Hooks, crewOf: (launch: Launch) => Crew<unknown>): Promise<App> {
  const clock = inCurrentContext(systemClock);
  const onThread = launchThreads(charterOf(run), run.board);
  const launch: Launch = (executor, ends, events) =>
    run.plan.executors[executor].onHost
      ? new LocalMember(run, executor, ends, {
          ...systemEnvironment(events.report),
          clock,
          openPort: (task) => ports.open(task),
        })
      : onThread(executor, ends, events);
  const coordinator = new Coordinator(run, crewOf(launch), systemClock, hooks);
  const ports = new Ports(coordinator);
  await coordinator.start();
  return createApp(coordinator, ports, run.plan.executors.filter((executor) => !executor.onHost).length);
}

async function follow(run: Run, { logger }: Hooks): Promise<App> {
  const { Follower } = await import('../supervisor/workers/follower.js');
  const follower = new Follower(run, logger);
  await follower.start();
  const refuse = (): never => {
    throw invalidOption(
      `Among peers, inputs, outputs and RPCs are on worker 0, and this is worker ${run.settings.index}`,
    );
  };
  return createApp(follower, { input: refuse, output: refuse, rpc: refuse }, follower.threads);
}

/** Whoever happens to wake the executor must not lend their AsyncLocalStorage context to everyone else's tuples. */
function inCurrentContext(clock: Clock): Clock {
  const resource = new AsyncResource('Waterspout');
  return {
    ...clock,
    soon: (action) => clock.soon(() => resource.runInAsyncScope(action)),
    after: (delayMs, action) => clock.after(delayMs, () => resource.runInAsyncScope(action)),
  };
}
