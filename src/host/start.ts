import { AsyncResource } from 'node:async_hooks';
import { type Clock, systemClock } from '../base/clock.js';
import { invalidOption } from '../base/option-rules.js';
import type { Options } from '../base/options.js';
import { checkPeersHaveSecret } from '../base/peer-options.js';
import { Coordinator } from '../control/coordinator.js';
import type { Hooks } from '../control/hooks.js';
import { LocalMember } from '../control/local-member.js';
import { prepareRun, withThreads } from '../control/prepare.js';
import { Ports } from '../ports/ports.js';
import { systemEnvironment } from '../supervisor/environment.js';
import { HostCrew, openCluster } from '../supervisor/host-crew.js';
import type { Cluster } from '../supervisor/workers/cluster.js';
import type { Run } from '../task/runtime.js';
import { assertNotImporting } from '../topology/start-guard.js';
import type { Topology } from '../topology/topology.js';
import { type App, createApp } from './app.js';

/** Runs a topology. Resolves when every task is open. */
export async function start(topology: Topology, options?: Options): Promise<App> {
  assertNotImporting();
  const { run, hooks } = prepareRun(topology, options);
  checkPeersHaveSecret(run.settings);
  const { workers, peers, index } = run.settings;
  if (index > 0) return follow(run, hooks);
  if (workers === 0 && peers === null) return lead(run, hooks, null);
  const cluster = await openCluster(run, hooks.logger);
  const agreed = peers === null ? run : withThreads(run, Math.min(run.settings.threads, ...(await cluster.meet())));
  return lead(agreed, hooks, cluster);
}

async function lead(run: Run, hooks: Hooks, cluster: Cluster | null): Promise<App> {
  const clock = inCurrentContext(systemClock);
  const crew = new HostCrew(run, cluster, hooks.logger, (epoch, executor, ends, events) => {
    const environment = { ...systemEnvironment(events.report), clock };
    return new LocalMember(epoch, executor, ends, { ...environment, openPort: (task) => ports.open(task) });
  });
  const coordinator: Coordinator = new Coordinator(run, crew, systemClock, hooks);
  const ports = new Ports(coordinator);
  await coordinator.start();
  return createApp(coordinator, ports);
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
  return createApp(follower, { input: refuse, output: refuse, rpc: refuse });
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
