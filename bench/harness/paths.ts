import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Ignored by git. It is inside the package, so that compiled subjects can import 'waterspout'. */
export const CACHE = join(ROOT, 'bench/.cache');
export const COMPILED = join(CACHE, 'js');

/** The compiled form of a module in bench/subjects/, such as 'threads/hop'. */
export function subjectPath(name: string): string {
  return join(COMPILED, 'bench/subjects', `${name}.js`);
}
