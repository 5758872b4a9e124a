// In cgroup version 2, a cgroup other than the root can have processes, or children with limits, but not both. So the
// host steps down into a child of its own, which has no limit, for as long as any of its runs has limits.

import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Controller } from '../../base/cgroup-mounts.js';
import { readOrEmpty } from '../../base/read-or-empty.js';
import { moveInto, processesIn, tryRemove, trySignal } from './cgroup-cell.js';

export const DELEGATION_FIX =
  'Give the host a cgroup of its own that it may write: start node itself with ' +
  '`systemd-run --user --scope -p Delegate=yes`, in a service with Delegate=yes, or in a container with a writable /sys/fs/cgroup';

const HOST_LEAF = `waterspout-${process.pid}-host`;

/** The cgroup that this process was started in. */
export function homeOf(directory: string): string {
  return basename(directory) === HOST_LEAF ? dirname(directory) : directory;
}

/** Lets the children of `home` use the controller. */
export async function enable(home: string, controller: Controller): Promise<void> {
  if (!wordsOf(home, 'cgroup.controllers').includes(controller))
    throw new Error(`the ${controller} controller is not delegated to ${home}. ${DELEGATION_FIX}`);
  const isRoot = !existsSync(join(home, 'cgroup.type'));
  if (!isRoot) await stepDown(home);
  if (!wordsOf(home, 'cgroup.subtree_control').includes(controller))
    await writeFile(join(home, 'cgroup.subtree_control'), `+${controller}`);
}

/** Leaves `home` as it was found, if the host had to step down from it. */
export async function stepBackUp(home: string): Promise<void> {
  const leaf = join(home, HOST_LEAF);
  if (!existsSync(leaf)) return;
  // The kernel refuses the whole line if it names a controller that was turned off at boot.
  const known = ['cpu', 'memory'].filter((controller) => wordsOf(home, 'cgroup.controllers').includes(controller));
  await writeFile(join(home, 'cgroup.subtree_control'), known.map((controller) => `-${controller}`).join(' '));
  await moveAll(processesIn(leaf), home);
  await tryRemove(leaf);
}

async function stepDown(home: string): Promise<void> {
  const residents = processesIn(home);
  // One that has ended since has no parent to be known by.
  const strangers = residents.filter((pid) => !isOurs(pid) && trySignal(pid, 0));
  if (strangers.length > 0)
    throw new Error(`${home} also holds other processes, such as ${strangers[0]}. ${DELEGATION_FIX}`);
  await mkdir(join(home, HOST_LEAF), { recursive: true });
  await moveAll(residents, join(home, HOST_LEAF));
}

async function moveAll(pids: readonly number[], directory: string): Promise<void> {
  for (const pid of pids) {
    await moveInto(directory, pid).catch((error) => {
      if (error.code !== 'ESRCH') throw error;
    });
  }
}

/** This process or one that descends from it, such as the compiler of a TypeScript module. */
function isOurs(pid: number): boolean {
  if (pid === process.pid) return true;
  const parent = Number(/^PPid:\s*(\d+)/m.exec(readOrEmpty(`/proc/${pid}/status`))?.[1]);
  return parent > 0 && isOurs(parent);
}

function wordsOf(directory: string, file: string): string[] {
  return readOrEmpty(join(directory, file)).split(/\s+/);
}
