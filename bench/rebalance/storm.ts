import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { compileJar } from '../../interop/maven.js';
import { clientJars, StormCluster } from '../../interop/storm/cluster.js';
import { ROOT } from '../harness/paths.js';
import { Ledger, TASKS } from './storm-ledger.js';

const NAME = 'rebalanced';
const WARM_UP_MS = 2000;
const POLL_MS = 250;
const PATIENCE_MS = 120_000;

export interface StormRebalance {
  /** The longest time without a tuple at "count", from the request until each of its tasks is counting again. */
  readonly pauseMs: number;
  /** Words that had been counted, and that the tasks no longer have. */
  readonly lostCounts: number;
}

/** Takes a word count on a real cluster from two executors of "count" to four, with a wait of 0 s. */
export async function rebalanceStorm(): Promise<StormRebalance> {
  const jars = await clientJars();
  const jar = await compileJar(join(ROOT, 'bench/subjects/rebalance/java'), jars);
  const cluster = await StormCluster.start();
  try {
    const ledger = new Ledger(join(cluster.home, 'ledger'));
    await cluster.submit(jar, 'WordCount', [NAME, ledger.path]);
    await untilCounting(cluster, ledger, 2);
    await sleep(WARM_UP_MS);
    const { stdout } = await cluster.namespace.run(cluster.java('Rebalance', [NAME], { classpath: [...jars, jar] }));
    await untilCounting(cluster, ledger, TASKS);
    return {
      pauseMs: ledger.longestGapMs(Number(BigInt(stdout))),
      lostCounts: ledger.tasks().reduce((sum, { lost }) => sum + lost, 0),
    };
  } finally {
    await cluster.stop();
  }
}

/** Until the tasks are on this many executors, and each has counted there. */
async function untilCounting(cluster: StormCluster, ledger: Ledger, executors: number): Promise<void> {
  for (const startMs = performance.now(); performance.now() - startMs < PATIENCE_MS;) {
    const before = ledger.tasks();
    await sleep(POLL_MS);
    const after = ledger.tasks();
    const goOn = after.every((task, at) => task.executor === before[at].executor && task.counted > before[at].counted);
    if (goOn && new Set(after.map(({ executor }) => executor)).size === executors) return;
  }
  throw new Error(`Storm did not count on ${executors} executors. Its workers logged:\n${cluster.workerLogs(NAME)}`);
}
