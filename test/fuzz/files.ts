import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Beside the bundle that runs, in out/fuzz. */
const FOLDER = fileURLToPath(new URL('files', import.meta.url));
mkdirSync(FOLDER, { recursive: true });

/** Returns its path. */
export function save(name: string, content: Buffer | string): string {
  writeFileSync(join(FOLDER, name), content);
  return join(FOLDER, name);
}
