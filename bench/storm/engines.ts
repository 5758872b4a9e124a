// Starting and stopping a topology, which is all that the harness does differently for the two sides.

import { join } from 'node:path';
import { compileJar } from '../../interop/maven.js';
import { clientJars, StormCluster, type StormConfig } from '../../interop/storm/cluster.js';
import { trial } from '../harness/launch.js';
import { ROOT } from '../harness/paths.js';
import { shared } from '../harness/shared.js';
import type { ChainParams } from '../subjects/storm/topology.js';

export interface Timing {
  /** The rate is read over windows of this length, until it has stopped rising. */
  readonly windowMs: number;
  /** Before the first window, for each worker after the first: their compilers compete for the cores. */
  readonly warmUpMsPerPeer: number;
  /** At a fixed rate, nothing counts for this long, so that the code for idling is compiled too. */
  readonly settleMs: number;
}

export interface Deployment {
  /** Rejects if the topology is known to have failed. */
  readonly watch: Promise<unknown>;
  procFolderOf(pid: number): string;
  /** For when the probes have been closed. */
  stop(): Promise<unknown>;
}

export interface Engine {
  readonly timing: Timing;
  /** Resolves, once whatever is not timed is ready, with the way to deploy. */
  prepare(): Promise<(params: Omit<ChainParams, 'unfused'>) => Deployment>;
}

export function waterspout(unfused: boolean): Engine {
  return {
    timing: { windowMs: 750, warmUpMsPerPeer: 1000, settleMs: 1000 },
    prepare: async () => (params) => {
      const exited = trial<ChainParams>('storm/topology', { ...params, unfused })();
      return { watch: exited, procFolderOf: (pid) => `/proc/${pid}`, stop: () => exited };
    },
  };
}

let submitted = 0;
let lastKill = Promise.resolve();
export const sharedCluster = shared(
  () => StormCluster.start(),
  (cluster) => lastKill.finally(() => cluster.stop()),
);

/** In a sweep the windows are shorter, and one topology's workers exit while the next one's start. */
export function storm(settings: StormConfig, isSweep = false): Engine {
  return {
    timing: { windowMs: isSweep ? 2000 : 3000, warmUpMsPerPeer: 18_000, settleMs: 2000 },
    async prepare() {
      const jar = await compileJar(join(ROOT, 'bench/subjects/storm/java'), await clientJars());
      const cluster = await sharedCluster();
      return ({ bolts, tasks, acked, workers, textsPath, socketPath }) => {
        const name = `chain${++submitted}`;
        const config = {
          'bench.acked': acked,
          'bench.tasks': tasks,
          'bench.texts': textsPath,
          'bench.socket': socketPath,
          'topology.workers': workers,
          ...(!acked && { 'topology.acker.executors': 0 }),
          ...settings,
        };
        const watch = cluster.submit(jar, 'Submit', [name, JSON.stringify(config), ...bolts]);
        return {
          watch,
          procFolderOf: (pid) => cluster.namespace.pathOutside(`/proc/${pid}`),
          async stop() {
            const errors = cluster.workerLogs(name).match(/ ERROR ReportError .*\n.*/g);
            await watch;
            await lastKill;
            const killed = cluster.kill(name);
            if (isSweep) lastKill = killed;
            else await killed;
            if (errors) throw new Error(`Storm's workers logged:\n${errors.join('\n')}`);
          },
        };
      };
    },
  };
}
