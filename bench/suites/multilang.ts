import { join } from 'node:path';
import { pythonPath } from '../../interop/multilang.js';
import { STORM_VERSION } from '../../interop/storm/cluster.js';
import { type Case, OURS, type Readings } from '../harness/case.js';
import { ROOT } from '../harness/paths.js';
import { rateAlone } from '../multilang/alone.js';
import { ourHost, packagedOnStorm, stormsHost } from '../multilang/engines.js';
import { type Engine, waterspout } from '../storm/engines.js';
import { withRun } from '../storm/run.js';
import type { Shape } from '../storm/shapes.js';
import { peakResidentBytes } from '../storm/usage.js';
import { Workload } from '../storm/workload.js';

const SHAPE: Shape = { name: 'word count', bolts: ['split', 'count'], tasks: {}, acked: true, workers: 1 };
const ALONE = 'the child alone';

/**
 * Without a limit on what is pending, Storm queues far more than the child gets through.
 * With a producer batch size, the last of a ShellBolt's tuples are never delivered.
 */
const STORMS = {
  'storm-default': { 'topology.max.spout.pending': 1000 },
  'storm-tuned': {
    'topology.max.spout.pending': 2000,
    'topology.shellbolt.max.pending': 1000,
    'topology.disable.loadaware.messaging': true,
    'topology.stats.sample.rate': 0.0005,
    'topology.bolt.wait.progressive.level2.count': 0,
    'topology.worker.childopts': '-XX:+UseSerialGC',
  },
};

/** The memory is that of the process with the tasks. */
function measure(engine: Engine): Promise<Readings> {
  const folders = new Set<string>();
  const prepare: Engine['prepare'] = async () => {
    const deploy = await engine.prepare();
    return (params) => {
      const deployment = deploy(params);
      const procFolderOf = (pid: number) => {
        folders.add(deployment.procFolderOf(pid));
        return deployment.procFolderOf(pid);
      };
      return { ...deployment, procFolderOf };
    };
  };
  return withRun({ ...engine, prepare }, SHAPE, async (run) => ({
    rate: await run.peakRate(),
    memory: peakResidentBytes([...folders]) / 1e6,
  }));
}

function pythonBolt(name: string, file: string, readsTaskIds: boolean): Case {
  const workload = new Workload(SHAPE);
  const bolt = async () => ({
    script: join(ROOT, 'bench/subjects/multilang/python', file),
    libraries: await pythonPath(),
  });
  const storms = Object.entries(STORMS).map(([id, config]) => [
    id,
    async () => measure(stormsHost(await bolt(), config)),
  ]);
  const over = Object.keys(STORMS);
  return {
    name,
    runs: 1,
    prepare: () =>
      `Storm ${STORM_VERSION}. ${workload.describe()} One child splits them, acked. Either bar for the rate is enough. ` +
      "Memory is the host's: the child, and Storm's daemons and log writer, are left out.",
    subjects: {
      [OURS]: async () => measure(ourHost(await bolt())),
      'waterspout with threads: 0': async () => measure(ourHost(await bolt(), { threads: 0 })),
      ...(readsTaskIds && {
        'waterspout with taskIds: false': async () => measure(ourHost(await bolt(), { taskIds: false })),
      }),
      [ALONE]: async () => ({ rate: await rateAlone(await bolt(), workload, readsTaskIds), memory: 0 }),
      ...Object.fromEntries(storms),
    },
    figures: {
      rate: {
        unit: 'sentences/s',
        comparisons: [
          { over, atLeast: 2 },
          { over: [ALONE], atLeast: 0.9 },
        ],
      },
      memory: { unit: 'MB', comparisons: over.map((storm) => ({ over: [storm], atMost: 0.2 })) },
    },
  };
}

export const multilang: Case[] = [
  pythonBolt('a storm.py bolt, which waits for task ids', 'with_storm_py.py', true),
  pythonBolt('a pystorm bolt', 'with_pystorm.py', false),
  {
    name: 'a TypeScript word count, packaged for Storm',
    runs: 1,
    prepare: () => `One task each, acked, on one worker of Storm ${STORM_VERSION}.`,
    subjects: { [OURS]: () => measure(waterspout(false)), 'packaged, on Storm': () => measure(packagedOnStorm) },
    figures: { rate: { unit: 'sentences/s' } },
  },
];
