import { readFileSync } from 'node:fs';

/** For the kernel's own files. Other systems than Linux have none, and a cgroup has only some. */
export function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
