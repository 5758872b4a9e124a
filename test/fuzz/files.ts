import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Beside the bundle that runs, in out/fuzz. */
const FOLDER = fileURLToPath(new URL('files', import.meta.url));
mkdirSync(FOLDER, { recursive: true });

/** Returns its path. */
export function save(name: string, content: Buffer | string): string {
  // Some file systems wait for the disk when a file is written over.
  rmSync(join(FOLDER, name), { force: true });
  writeFileSync(join(FOLDER, name), content);
  return join(FOLDER, name);
}
