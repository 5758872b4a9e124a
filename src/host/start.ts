import { AsyncResource } from 'node:async_hooks';
import { type Clock, systemClock } from '../base/clock.js';
import type { Options } from '../base/options.js';
import { Coordinator } from '../control/coordinator.js';
import type { Launch } from '../control/crew.js';
import { LocalMember } from '../control/local-member.js';
import { prepareRun } from '../control/prepare.js';
import { Ports } from '../ports/ports.js';
import { systemEnvironment } from '../supervisor/environment.js';
import { ThreadMember } from '../supervisor/thread-member.js';
import { assertNotImporting } from '../topology/load.js';
import type { Topology } from '../topology/topology.js';
import { type App, createApp } from './app.js';

/** Runs a topology. Resolves when every task is open. */
export async function start(topology: Topology, options?: Options): Promise<App> {
  assertNotImporting();
  const { run, hooks } = prepareRun(topology, options);
  const clock = inCurrentContext(systemClock);
  const launch: Launch = (executor, ends, events) =>
    run.plan.executors[executor].onHost
      ? new LocalMember(run, executor, ends, {
          ...systemEnvironment(events.report),
          clock,
          openPort: (task) => ports.open(task),
        })
      : new ThreadMember(run, executor, ends, events);
  const coordinator = new Coordinator(run, launch, systemClock, hooks);
  const ports = new Ports(coordinator);
  await coordinator.start();
  return createApp(coordinator, ports, run.plan.executors.filter((executor) => !executor.onHost).length);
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
