import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * @param {string} path
 * @returns {string[]}
 */
export function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesUnder(join(path, name)));
}

/**
 * Calls `build` unless `output` was built on this platform from these very inputs. It goes by their contents, because
 * git and npm both rewrite modification times.
 * @param {string} output A folder.
 * @param {string[]} inputs Files and folders.
 * @param {() => void | Promise<void>} build
 */
export async function buildIfStale(output, inputs, build) {
  const hash = createHash('sha256').update(`${process.platform}-${process.arch}`);
  for (const file of inputs.flatMap(filesUnder)) hash.update(`\0${file}\0`).update(readFileSync(file));
  const digest = hash.digest('hex');

  const stamp = join(output, '.stamp');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  await build();
  writeFileSync(stamp, digest);
}
