import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { delimiter } from 'node:path';
import { createInterface, type Interface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { compileJar, resolveJars } from '../maven.js';

export const KAFKA_VERSION = '4.4.0';
const KEPT_LOG_CHARACTERS = 20_000;

/** One of the programs in java/. Each exits when its standard input ends, so none outlives us. */
export class Jvm {
  readonly lines: Interface;
  /** Resolves when it has exited, with an error that holds the end of its log. */
  readonly exited: Promise<Error>;

  private constructor(readonly child: ChildProcessWithoutNullStreams) {
    let log = '';
    const note = (text: unknown) => (log = `${log}${text}`.slice(-KEPT_LOG_CHARACTERS));
    child.stderr.on('data', note);
    child.stdin.on('error', note);
    child.on('error', note);
    this.lines = createInterface(child.stdout);
    this.exited = new Promise((resolve) => child.on('close', () => resolve(new Error(`Java has exited:\n${log}`))));
  }

  static async start(mainClass: string, args: readonly string[], flags: readonly string[]): Promise<Jvm> {
    const jars = await resolveJars([`org.apache.kafka:kafka_2.13:${KAFKA_VERSION}`, 'org.slf4j:slf4j-simple:1.7.36']);
    const ours = await compileJar(fileURLToPath(new URL('java', import.meta.url)), jars);
    const common = ['-Xmx1g', '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn', '-cp', [ours, ...jars].join(delimiter)];
    return new Jvm(spawn('java', [...flags, ...common, mainClass, ...args]));
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.exited;
  }
}
