import { existsSync } from 'node:fs';
import { mkdir, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Controller } from '../../base/cgroup-mounts.js';
import { readOrEmpty } from '../../base/read-or-empty.js';

/** One limit, and the cgroup under which it is set. */
export interface Limit {
  readonly controller: Controller;
  /** In cores or in bytes. */
  readonly amount: number;
  readonly version: 1 | 2;
  readonly parent: string;
}

const PERIOD_MICROSECONDS = 100_000;
const REMOVE_TRIES = 50;
const REMOVE_PAUSE_MS = 20;

/** The cgroups of one life of one worker process: one in each hierarchy that holds a limit. */
export class Cell {
  private readonly directories: readonly string[];

  constructor(
    private readonly limits: readonly Limit[],
    private readonly name: string,
    private readonly hasSwap: boolean,
  ) {
    this.directories = [...new Set(limits.map(({ parent }) => join(parent, name)))];
  }

  /** Sets the limits, and then moves the process in, if there is one. */
  async create(pid: number | null): Promise<void> {
    for (const directory of this.directories) await mkdir(directory);
    for (const limit of this.limits) {
      const directory = join(limit.parent, this.name);
      for (const [file, value] of this.filesOf(limit, directory)) await writeFile(join(directory, file), `${value}`);
    }
    if (pid !== null) for (const directory of this.directories) await moveInto(directory, pid);
  }

  /** What to say of a SIGKILL that came from the kernel for lack of memory, or null. */
  explainKill(): string | null {
    const limit = this.limits.find(({ controller }) => controller === 'memory');
    if (limit === undefined) return null;
    const events = join(limit.parent, this.name, limit.version === 2 ? 'memory.events' : 'memory.oom_control');
    if (!/^oom_kill [1-9]/m.test(readOrEmpty(events))) return null;
    return `ran out of memory, and the kernel killed it (limits.memoryBytes is ${limit.amount})`;
  }

  /** Ends what the worker's tasks have started, or it would pile up outside the limit of the worker's next life. */
  async remove(): Promise<void> {
    for (const directory of this.directories) {
      for (let tries = 0; tries < REMOVE_TRIES && !(await tryRemove(directory)); tries++) {
        for (const pid of processesIn(directory)) trySignal(pid, 'SIGKILL');
        await sleep(REMOVE_PAUSE_MS);
      }
    }
  }

  /** In the order in which the kernel accepts them. */
  private filesOf({ controller, amount, version }: Limit, directory: string): [string, number | string][] {
    if (controller === 'cpu') {
      // Version 1 refuses a share above its parent's, however little.
      const quotaMicroseconds = Math.floor(amount * PERIOD_MICROSECONDS);
      if (version === 2) return [['cpu.max', `${quotaMicroseconds} ${PERIOD_MICROSECONDS}`]];
      return [
        ['cpu.cfs_period_us', PERIOD_MICROSECONDS],
        ['cpu.cfs_quota_us', quotaMicroseconds],
      ];
    }
    const [memory, swap] = version === 2 ? ['max', 'swap.max'] : ['limit_in_bytes', 'memsw.limit_in_bytes'];
    const files: [string, number][] = [[`memory.${memory}`, amount]];
    // Version 2 limits swap alone, and version 1 the sum. Either file is missing if the kernel does not count swap.
    if (existsSync(join(directory, `memory.${swap}`))) files.push([`memory.${swap}`, version === 2 ? 0 : amount]);
    else if (this.hasSwap && version === 2)
      throw new Error('the kernel does not count swap by cgroup. Boot it with swapaccount=1, or turn swap off');
    // A new cgroup inherits both of these, and its parent may swap, or freeze a process rather than kill it.
    if (version === 1) files.push(['memory.swappiness', 0]);
    // The kernel warns of each write to this one.
    if (/^oom_kill_disable 1/m.test(readOrEmpty(join(directory, 'memory.oom_control'))))
      files.push(['memory.oom_control', 0]);
    return files;
  }
}

export function moveInto(directory: string, pid: number): Promise<void> {
  return writeFile(join(directory, 'cgroup.procs'), `${pid}`);
}

/** A process of another PID namespace is listed as 0, which `kill` would take for our own process group. */
export function processesIn(directory: string): number[] {
  return readOrEmpty(join(directory, 'cgroup.procs')).split('\n').map(Number).filter(Boolean);
}

/** False if the cgroup still has processes or children, so that trying again may help. */
export function tryRemove(directory: string): Promise<boolean> {
  return rmdir(directory).then(
    () => true,
    (error) => error.code !== 'EBUSY',
  );
}

/** False if there is no such process. */
export function trySignal(pid: number, signal: 'SIGKILL' | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
