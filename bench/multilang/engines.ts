// The ways to run a word count that crosses a multilang pipe.

import { dirname, join } from 'node:path';
import { compileJar } from '../../interop/maven.js';
import { fluxJar } from '../../interop/multilang.js';
import { clientJars, type StormCluster, type StormConfig } from '../../interop/storm/cluster.js';
import { launch, trial } from '../harness/launch.js';
import { ROOT, subjectPath } from '../harness/paths.js';
import { type Deployment, type Engine, sharedCluster } from '../storm/engines.js';
import type { PythonBolt, ShellParams } from '../subjects/multilang/topology.js';

const ON_STORM = { windowMs: 1500, warmUpMsPerPeer: 0, settleMs: 0 };

let submitted = 0;

export function ourHost(bolt: PythonBolt, tuning: Pick<ShellParams, 'threads' | 'taskIds'> = {}): Engine {
  return {
    timing: { windowMs: 750, warmUpMsPerPeer: 0, settleMs: 0 },
    prepare: async () => (params) => {
      const exited = trial<ShellParams>('multilang/topology', { ...params, ...bolt, unfused: false, ...tuning })();
      return { watch: exited, procFolderOf: (pid) => `/proc/${pid}`, stop: () => exited };
    },
  };
}

/** Storm's ShellBolt, between a spout and a bolt in Java. */
export function stormsHost({ script, libraries }: PythonBolt, settings: StormConfig): Engine {
  return {
    timing: ON_STORM,
    async prepare() {
      const common = await compileJar(join(ROOT, 'bench/subjects/storm/java'), await clientJars());
      const classpath = [...(await clientJars()), common];
      const jar = await compileJar(join(ROOT, 'bench/subjects/multilang/java'), classpath);
      const cluster = await sharedCluster();
      return ({ textsPath, socketPath }) => {
        const name = `shell${++submitted}`;
        const config = {
          'bench.texts': textsPath,
          'bench.socket': socketPath,
          'topology.classpath': common,
          ...settings,
        };
        const args = [name, JSON.stringify(config), script, libraries];
        return deployment(cluster, name, cluster.submit(jar, 'SubmitShell', args, { classpath }));
      };
    },
  };
}

/** The TypeScript topology of the suite `storm`, through `waterspout storm package`. */
export const packagedOnStorm: Engine = {
  timing: ON_STORM,
  async prepare() {
    const [cluster, flux] = [await sharedCluster(), await fluxJar()];
    return (params) => {
      const out = dirname(params.socketPath);
      const flags = ['--params', JSON.stringify(params), '--flux-jar', flux, '--out', out, '--node', process.execPath];
      const watch = launch([
        join(ROOT, 'dist/cli.js'),
        'storm',
        'package',
        subjectPath('storm/topology'),
        ...flags,
      ]).then(() => cluster.submit(join(out, 'chain.jar'), 'org.apache.storm.flux.Flux', [join(out, 'chain.yaml')]));
      // Each task is a process of its own, and all belong to one worker.
      return { ...deployment(cluster, 'chain', watch), procFolderOf: () => cluster.namespace.pathOutside('/proc/1') };
    };
  },
};

function deployment(cluster: StormCluster, name: string, watch: Promise<unknown>): Deployment {
  return {
    watch,
    procFolderOf: (pid) => cluster.namespace.pathOutside(`/proc/${pid}`),
    stop: () => watch.then(() => cluster.kill(name)),
  };
}
