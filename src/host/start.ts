import { systemClock } from '../base/clock.js';
import type { Options } from '../base/options.js';
import { Coordinator } from '../control/coordinator.js';
import type { Launch } from '../control/crew.js';
import { LocalMember } from '../control/local-member.js';
import { prepareRun } from '../control/prepare.js';
import { systemEnvironment } from '../supervisor/environment.js';
import { ThreadMember } from '../supervisor/thread-member.js';
import { assertNotImporting } from '../topology/load.js';
import type { Topology } from '../topology/topology.js';
import { type App, createApp } from './app.js';

/** Runs a topology. Resolves when every task is open. */
export async function start(topology: Topology, options?: Options): Promise<App> {
  assertNotImporting();
  const { run, hooks } = prepareRun(topology, options);
  const launch: Launch = (executor, ends, events) =>
    run.plan.executors[executor].onHost
      ? new LocalMember(run, executor, ends, systemEnvironment(events.report))
      : new ThreadMember(run, executor, ends, events);
  const coordinator = new Coordinator(run, launch, systemClock, hooks);
  await coordinator.start();
  return createApp(coordinator, run.plan.executors.filter((executor) => !executor.onHost).length);
}
