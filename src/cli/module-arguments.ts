import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Makes `process.argv` what it would be if Node had run the module itself. */
export function actAsModule(module: string, args: readonly string[]): { path: string; url: string } {
  const path = resolve(module);
  process.argv.splice(1, Infinity, path, ...args);
  return { path, url: pathToFileURL(path).href };
}
