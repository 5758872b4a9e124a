// The broker, its topics, and the processes of the proxy under test.

import assert from 'node:assert/strict';
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { type JavaClient, outputsOf } from '../../interop/kafka/client.js';
import { KafkaCluster } from '../../interop/kafka/cluster.js';
import { subjectPath } from '../harness/paths.js';
import type { ProxyParams } from '../subjects/kafka/proxy.js';
import type { Tuning } from '../subjects/kafka/waterspout.js';

export const PARTITIONS = 6;
/** The broker stays warm from one subject to the next, and stops when none follows. */
const LINGER_MS = 500;

export interface Side {
  readonly module: 'waterspout' | 'kafkajs' | 'hand-written';
  readonly params?: Partial<Tuning & ProxyParams>;
  /** Members of one group. Default 1. */
  readonly processes?: number;
}

let shared: Promise<KafkaCluster> | null = null;
let stopping: NodeJS.Timeout | undefined;
let trials = 0;

export async function withCluster<Result>(use: (cluster: KafkaCluster) => Promise<Result>): Promise<Result> {
  clearTimeout(stopping);
  // The compiler of a broker that has long been up would be at rest, and C2's would not be for minutes.
  shared ??= KafkaCluster.start({ jvmFlags: ['-XX:TieredStopAtLevel=1', '-XX:+UseParallelGC'] });
  const cluster = await shared;
  try {
    return await use(cluster);
  } finally {
    stopping = setTimeout(() => {
      shared = null;
      cluster.stop();
    }, LINGER_MS);
  }
}

/** One run of one proxy, with output topics and a group of its own. */
export class Trial {
  readonly name = `trial${trials++}`;
  readonly outputs = outputsOf(this.name);
  private readonly children: ChildProcess[] = [];
  private readonly exits: Promise<unknown[]>[] = [];

  private constructor(readonly java: JavaClient) {}

  /** With no `input`, the proxy reads a new topic that has the trial's name. */
  static async run<Result>(
    { client, address }: KafkaCluster,
    proxy: Side,
    input: string | null,
    measure: (trial: Trial) => Promise<Result>,
  ): Promise<Result> {
    const trial = new Trial(client);
    const topics = [...trial.outputs, ...(input === null ? [trial.name] : [])];
    await Promise.all(topics.map((topic) => client.create(topic, PARTITIONS)));
    try {
      await trial.launch(proxy, { brokers: address, input: input ?? trial.name, name: trial.name });
      return await measure(trial);
    } finally {
      for (const child of trial.children) child.kill('SIGKILL');
      await client.delete(topics);
    }
  }

  written(): Promise<number> {
    assert(
      this.children.every(({ connected }) => connected),
      'The proxy has exited',
    );
    return this.java.size(this.outputs);
  }

  async cpuSeconds(): Promise<number> {
    const answers = this.children.map((child) => once(child, 'message'));
    for (const child of this.children) child.send('cpu');
    return (await Promise.all(answers)).reduce((sum, [seconds]) => sum + seconds, 0);
  }

  /** Stops the proxy. All that it has committed, and that at least `least`, must be in its place and in order. */
  async audit(input: string, count: number, least: number): Promise<void> {
    for (const child of this.children) child.disconnect();
    for (const [code] of await Promise.all(this.exits)) assert.equal(code, 0, 'The proxy failed');
    const { expected, missing, wrong, outOfOrder } = await this.java.auditOrders(input, count, this.name, this.name);
    assert.deepEqual({ missing, wrong, outOfOrder }, { missing: 0, wrong: 0, outOfOrder: 0 });
    assert(expected >= least, `It committed ${expected} records, not ${least}`);
  }

  private async launch({ module, params, processes = 1 }: Side, place: ProxyParams): Promise<void> {
    const args = [subjectPath(`kafka/${module}`), JSON.stringify({ ...params, ...place })];
    const started = Array.from({ length: processes }, async () => {
      const child = fork(subjectPath('trial'), args, { execArgv: [], stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
      this.children.push(child);
      this.exits.push(once(child, 'exit'));
      await Promise.race([once(child, 'message'), once(child, 'exit')]);
    });
    await Promise.all(started);
  }
}
