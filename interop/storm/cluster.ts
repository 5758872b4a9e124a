// A real Storm cluster on one machine: ZooKeeper, Nimbus, a supervisor with four slots, and a JVM for each worker.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { compileJar, LIGHT_JVM } from '../maven.js';
import { clientJars, fillHome, type StormConfig, serverJars } from './home.js';
import { type CommandOptions, Namespace } from './namespace.js';

export { clientJars, STORM_VERSION, type StormConfig, serverJars } from './home.js';

export interface JavaOptions extends CommandOptions {
  /** Default: `clientJars()`. */
  readonly classpath?: readonly string[];
  readonly jvmFlags?: readonly string[];
}

export class StormCluster {
  private daemons!: ChildProcessWithoutNullStreams;
  private replies!: AsyncIterator<string>;
  private daemonLog = '';

  private constructor(
    /** Every port is Storm's default, on this namespace's loopback. */
    readonly namespace: Namespace,
    private readonly workerJars: readonly string[],
  ) {}

  /** Temporary: it goes when the cluster stops. */
  get home(): string {
    return this.namespace.folder;
  }

  /** Resolves once a topology can be submitted. `config` goes into storm.yaml. */
  static async start(config: StormConfig = {}): Promise<StormCluster> {
    const [workerJars, daemonJars] = [await clientJars(), await serverJars()];
    const launcher = await compileJar(fileURLToPath(new URL('daemons', import.meta.url)), daemonJars);
    const cluster = new StormCluster(await Namespace.open(), workerJars);
    try {
      fillHome(cluster.home, workerJars, config);
      await cluster.launchDaemons([launcher, ...daemonJars]);
    } catch (error) {
      await cluster.stop();
      throw error;
    }
    return cluster;
  }

  /** The command line of a JVM that is configured for this cluster. Give it to `namespace.run` or `spawn`. */
  java(mainClass: string, args: readonly string[], { classpath = this.workerJars, jvmFlags = [] }: JavaOptions = {}) {
    const properties = [
      `-Dstorm.home=${this.home}`,
      `-Dstorm.log.dir=${join(this.home, 'logs')}`,
      `-Dlog4j.configurationFile=${join(this.home, 'log4j2/cluster.xml')}`,
    ];
    const path = [...classpath, join(this.home, 'conf')].join(delimiter);
    return ['java', ...LIGHT_JVM, ...properties, ...jvmFlags, '-cp', path, mainClass, ...args];
  }

  /** As `storm jar`: runs a class that calls StormSubmitter, which uploads `jar`. The workers start a little later. */
  submit(jar: string, mainClass: string, args: readonly string[] = [], options: JavaOptions = {}) {
    const classpath = [...(options.classpath ?? this.workerJars), jar];
    const jvmFlags = [`-Dstorm.jar=${jar}`, ...(options.jvmFlags ?? [])];
    return this.namespace.run(this.java(mainClass, args, { classpath, jvmFlags }), options);
  }

  /** Resolves when Nimbus has forgotten the topology and its workers have exited. */
  async kill(name: string): Promise<void> {
    this.daemons.stdin.write(`${name}\n`);
    await this.expectReply('killed');
  }

  /** What the workers of topologies with this name have logged, with their standard output and error. */
  workerLogs(name: string): string {
    const root = join(this.home, 'logs/workers-artifacts');
    const files = existsSync(root) ? readdirSync(root, { recursive: true, encoding: 'utf8' }) : [];
    return files
      .filter((file) => file.replace(/-\d+-\d+\/\d+\/worker\.log$/, '') === name)
      .map((file) => readFileSync(join(root, file), 'utf8'))
      .join('');
  }

  stop(): Promise<void> {
    return this.namespace.close();
  }

  private async launchDaemons(classpath: readonly string[]): Promise<void> {
    const command = this.java('Daemons', [join(this.home, 'zookeeper')], { classpath, jvmFlags: ['-Xmx512m'] });
    this.daemons = this.namespace.spawn(command, { cwd: this.home });
    this.daemons.stderr.on('data', (text) => (this.daemonLog += text));
    this.daemons.stdin.on('error', (error) => (this.daemonLog += error));
    this.replies = createInterface(this.daemons.stdout)[Symbol.asyncIterator]();
    await this.expectReply('ready');
  }

  private async expectReply(expected: string): Promise<void> {
    const { value = 'they have exited' } = await this.replies.next();
    if (value !== expected) throw new Error(`Storm's daemons failed: ${value}\n${this.daemonLog}`);
  }
}
