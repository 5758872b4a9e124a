// What each path leads to.

import { constants, fstat, type Stats, statSync } from 'node:fs';
import { access, open, stat } from 'node:fs/promises';
import { getSystemErrorMap, promisify } from 'node:util';
import { type ErrorCode, WaterspoutError } from '../base/errors.js';
import { messageOf } from '../base/preview.js';
import type { Encoding } from './encoding.js';

export interface Source {
  readonly path: string;
  /** Its place in the list of paths. */
  readonly index: number;
  /** A `sequential` file can be read again, but only from its start. A `stream` can be read once. */
  readonly kind: 'splittable' | 'sequential' | 'stream';
  /** When the task opened. It is a hint, since a file may grow. */
  readonly sizeBytes: number;
}

export const STANDARD_INPUT = 0;
/** Opening these by name fails when standard input is a socket, as it is in a child of Node. */
const STANDARD_INPUT_PATHS = ['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0'];
const INSPECTED_AT_ONCE = 16;

export function isStandardInput(path: string): boolean {
  return STANDARD_INPUT_PATHS.includes(path);
}

export function nameOf(path: string): string {
  return path === '-' ? 'standard input' : path;
}

/** A path that cannot be looked at is no stream: `inspect` says what is wrong with it. */
export function isStream(path: string): boolean {
  try {
    return isStandardInput(path) || !statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Refuses what cannot be read. It leaves no descriptor open, and takes no byte from a stream. */
export async function inspect(paths: readonly string[], encoding: Encoding): Promise<Source[]> {
  const sources: Source[] = [];
  while (sources.length < paths.length) {
    const group = paths.slice(sources.length, sources.length + INSPECTED_AT_ONCE);
    for (const outcome of await Promise.allSettled(group.map((path) => inspectOne(path, encoding)))) {
      const index = sources.length;
      if (outcome.status === 'rejected') throw cannotRead('INVALID_OPTION', paths[index], outcome.reason);
      sources.push({ path: paths[index], index, ...outcome.value });
    }
  }
  return sources;
}

export function cannotRead(code: ErrorCode, path: string, error: unknown): WaterspoutError {
  const [name, description] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  const reason = name === undefined ? messageOf(error) : `${description} (${name})`;
  return new WaterspoutError(code, `cannot read ${path === '' ? "''" : nameOf(path)}: ${reason}`);
}

async function inspectOne(path: string, encoding: Encoding): Promise<Pick<Source, 'kind' | 'sizeBytes'>> {
  const stats = await (isStandardInput(path) ? promisify(fstat)(STANDARD_INPUT) : stat(path));
  if (stats.isDirectory()) throw new Error('it is a folder. Give the files in it instead');
  if (isStandardInput(path)) return { kind: 'stream', sizeBytes: 0 };
  if (stats.isSocket()) throw new Error('it is a socket. Connect to it in fromIterable instead');
  if (!stats.isFile()) {
    // Opening a FIFO to try it would let its writer go ahead, and then break the pipe.
    await access(path, constants.R_OK);
    return { kind: 'stream', sizeBytes: 0 };
  }
  const generated = await isGenerated(path, stats);
  return { kind: encoding.splittable && !generated ? 'splittable' : 'sequential', sizeBytes: stats.size };
}

/** True of files like those in /proc, whose text is made anew for each reader. It throws if the file cannot be opened. */
async function isGenerated(path: string, stats: Stats): Promise<boolean> {
  const file = await open(path);
  try {
    if (stats.size > 0) return false;
    // The size is asked for again after the read, or an empty file that has just grown would pass for one.
    const { bytesRead } = await file.read(Buffer.alloc(1), 0, 1, 0);
    return bytesRead > 0 && (await file.stat()).size === 0;
  } finally {
    await file.close();
  }
}
