// Where this process's cgroups are in the file system.

import { posix } from 'node:path';
import { readOrEmpty } from './read-or-empty.js';

export type Controller = 'cpu' | 'memory';

export interface Hierarchy {
  readonly version: 1 | 2;
  /** Our cgroup's directory, then its ancestors as far up as they are mounted. */
  readonly directories: readonly string[];
}

/** The mounted hierarchies that may have this controller. A machine can have both versions at once. */
export function hierarchiesOf(controller: Controller, procSelf = '/proc/self'): Hierarchy[] {
  const memberships = readOrEmpty(`${procSelf}/cgroup`);
  const ourPaths = {
    1: new RegExp(`^\\d+:(?:[^:\\n]*,)?${controller}(?:,[^:\\n]*)?:(.*)$`, 'm').exec(memberships)?.[1],
    2: /^0::(.*)$/m.exec(memberships)?.[1],
  };
  return readOrEmpty(`${procSelf}/mountinfo`)
    .split('\n')
    .flatMap((line) => {
      const mount = parseMount(line, controller);
      const ourPath = mount && ourPaths[mount.version];
      return ourPath ? [{ version: mount.version, directories: directoriesUpFrom(ourPath, mount) }] : [];
    });
}

interface Mount {
  readonly version: 1 | 2;
  /** The cgroup that appears at `point`. In a container it is often not the hierarchy's root. */
  readonly root: string;
  readonly point: string;
}

/** A line of mountinfo is `id parent device root point options… - type source superblock-options`. */
function parseMount(line: string, controller: Controller): Mount | null {
  const [mount, filesystem = ''] = line.split(' - ');
  const [type, , options = ''] = filesystem.split(' ');
  const isVersion1 = type === 'cgroup' && options.split(',').includes(controller);
  if (!isVersion1 && type !== 'cgroup2') return null;
  const [root, point] = mount.split(' ').slice(3, 5).map(unescapeOctal);
  return { version: isVersion1 ? 1 : 2, root, point };
}

function unescapeOctal(path: string): string {
  return path.replace(/\\([0-7]{3})/g, (_, digits: string) => String.fromCharCode(Number.parseInt(digits, 8)));
}

/** None, if the mount shows a part of the hierarchy that we are not in. */
function directoriesUpFrom(ourPath: string, { root, point }: Mount): string[] {
  const [ours, mounted] = [ourPath, root].map((path) => path.split('/').filter(Boolean));
  const steps = ours.slice(mounted.length);
  if (steps.includes('..') || mounted.some((step, index) => step !== ours[index])) return [];
  const directories = [point];
  for (const step of steps) directories.unshift(posix.join(directories[0], step));
  return directories;
}
