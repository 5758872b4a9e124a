// Storm's servers listen on every interface and trust everybody, so they run where there is only loopback.
// The namespace has process ids of its own too. Its first process waits for the end of a pipe from ours,
// and when that one exits the kernel kills the rest. So nothing outlives us, however we end.

import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

const UNSHARE = ['--user', '--map-root-user', '--net', '--uts', '--pid', '--mount-proc', '--fork', '--kill-child'];
/** The shell stays, to collect orphans and to remove the folder, twice if something was still writing to it. */
const HOLD = `PATH=$PATH:/usr/sbin:/sbin
  ip link set lo up && hostname localhost && folder=$(mktemp -d) || exit
  trap '' PIPE
  echo "$folder"
  cat
  rm -rf "$folder" || rm -rf "$folder"`;

export interface CommandOptions {
  readonly cwd?: string;
  /** Added to ours. */
  readonly env?: Readonly<Record<string, string>>;
}

export class Namespace {
  private constructor(
    /** Empty at first, and removed at the end. */
    readonly folder: string,
    private readonly holder: ChildProcessWithoutNullStreams,
    private readonly ended: Promise<unknown>,
  ) {}

  static async open(): Promise<Namespace> {
    // Detached, so that Ctrl-C does not stop it before it has tidied up.
    const holder = spawn('unshare', [...UNSHARE, 'bash', '-c', HOLD], { detached: true });
    const ended = once(holder, 'close');
    let complaint = '';
    holder.stderr.on('data', (text) => (complaint += text));
    const [folder] = await Promise.race([once(holder.stdout, 'data'), ended]);
    if (holder.exitCode !== null) throw new Error(`A network namespace cannot be made here: ${complaint}`);
    return new Namespace(String(folder).trimEnd(), holder, ended);
  }

  /** The command line that runs this one inside. */
  enter(command: readonly string[], cwd = process.cwd()): string[] {
    const { pid } = this.holder;
    const spaces = ['--user', '--net', '--uts', '--mount', `--pid=/proc/${pid}/ns/pid_for_children`];
    return ['nsenter', `--target=${pid}`, ...spaces, '--preserve-credentials', 'env', `--chdir=${cwd}`, ...command];
  }

  /** A signal to the child reaches only `nsenter`. The command ends by itself, or with the namespace. */
  spawn(command: readonly string[], { cwd, env }: CommandOptions = {}): ChildProcessWithoutNullStreams {
    const [file, ...args] = this.enter(command, cwd);
    return spawn(file, args, { env: { ...process.env, ...env } });
  }

  /** Rejects, with the command's standard error, unless it exits with 0. */
  run(command: readonly string[], { cwd, env }: CommandOptions = {}): Promise<{ stdout: string; stderr: string }> {
    const [file, ...args] = this.enter(command, cwd);
    return promisify(execFile)(file, args, { env: { ...process.env, ...env }, maxBuffer: Infinity });
  }

  /** Where a path of the namespace's, such as /proc/12, is seen from outside. */
  pathOutside(path: string): string {
    return `/proc/${this.holder.pid}/root${path}`;
  }

  /** Resolves when every process inside has ended. */
  async close(): Promise<void> {
    this.holder.stdin.end();
    await this.ended;
  }
}
