import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ChildSettings } from './options.js';

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 1000;

/** Cleans up when its input closes. A thread that is terminated, or a process that is killed, cannot do that itself. */
const GUARD = 'read _; kill -s KILL -- "-$1"; rm -rf -- "$2"';

const running = new Set<ChildProcess>();
process.once('exit', () => {
  for (const child of running) child.destroy();
});

/** A child and all that it starts. It has a process group of its own, so that Ctrl-C leaves it alive for the drain. */
export class ChildProcess {
  readonly pidDir = mkdtempSync(join(tmpdir(), 'waterspout-pids-'));
  readonly pipes: Pick<ChildProcessWithoutNullStreams, 'stdin' | 'stdout' | 'stderr'>;
  /** Says how it ended, once all its output has been read. */
  readonly ended: Promise<string>;
  private readonly pid: number | undefined;
  private readonly guard: ReturnType<typeof spawn> | undefined;

  constructor({ command: [program, ...args], cwd, env }: ChildSettings) {
    const { WATERSPOUT_SECRET: _secret, WATERSPOUT_ADMIN_TOKEN: _token, ...inherited } = process.env;
    const child = spawn(program, args, { cwd, env: { ...inherited, ...env }, detached: true });
    const ending = Promise.withResolvers<string>();
    this.pipes = child;
    this.pid = child.pid;
    if (child.pid !== undefined) {
      const words = ['-c', GUARD, 'waterspout-guard', `${child.pid}`, this.pidDir];
      // Where there is no shell, the child runs unguarded.
      this.guard = spawn('/bin/sh', words, { stdio: ['pipe', 'ignore', 'ignore'], detached: true }).on(
        'error',
        () => {},
      );
    }
    this.ended = ending.promise.finally(() => this.destroy());
    running.add(this);
    // A broken pipe is followed by an exit or by silence, and those say more.
    child.stdin.on('error', () => {});
    child.on('error', (error) => ending.resolve(`could not be started in ${cwd ?? process.cwd()}: ${error.message}`));
    child.on('exit', (code, signal) => {
      const end = () => ending.resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`);
      // What it started may be keeping the pipes open.
      this.signal('SIGKILL');
      child.on('close', end);
      setTimeout(end, GRACE_MS).unref();
    });
  }

  async stop(): Promise<void> {
    this.signal('SIGTERM');
    const timer = setTimeout(() => this.signal('SIGKILL'), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  destroy(): void {
    this.signal('SIGKILL');
    if (this.guard?.pid !== undefined) this.guard.kill('SIGKILL');
    running.delete(this);
    for (const pipe of [this.pipes.stdin, this.pipes.stdout, this.pipes.stderr]) pipe.destroy();
    rmSync(this.pidDir, { recursive: true, force: true });
  }

  private signal(signal: NodeJS.Signals): void {
    if (this.pid === undefined || !running.has(this)) return;
    try {
      process.kill(-this.pid, signal);
    } catch {
      // The whole group has ended already.
    }
  }
}
