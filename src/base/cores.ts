// How much CPU this process may use. Node sees the affinity mask, but not always a container's quota.

import { availableParallelism } from 'node:os';
import { hierarchiesOf } from './cgroup-mounts.js';
import { readOrEmpty } from './read-or-empty.js';

export const MAX_THREADS = 256;

/** The lesser of the affinity mask and the CPU quota. It can be a fraction. */
export function usableCores(): number {
  return Math.min(availableParallelism(), cpuQuotaCores());
}

export function defaultThreads(cores: number): number {
  return Math.min(MAX_THREADS, Math.max(1, Math.floor(cores)));
}

/** The tightest quota on our cgroup and its ancestors, or Infinity. */
export function cpuQuotaCores(procSelf?: string): number {
  const quotas = hierarchiesOf('cpu', procSelf).flatMap(({ version, directories }) =>
    directories.map((directory) => quotaCores(version, directory)),
  );
  return Math.min(Infinity, ...quotas);
}

function quotaCores(version: 1 | 2, directory: string): number {
  const [quotaMicroseconds, periodMicroseconds] =
    version === 2
      ? readOrEmpty(`${directory}/cpu.max`).split(' ')
      : [readOrEmpty(`${directory}/cpu.cfs_quota_us`), readOrEmpty(`${directory}/cpu.cfs_period_us`)];
  const cores = Number(quotaMicroseconds) / Number(periodMicroseconds);
  // No limit is -1 in version 1 and 'max' in version 2.
  return cores > 0 ? cores : Infinity;
}
