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
  /** What is read from it is gone. That holds for every stream but a file on standard input. */
  readonly isUsedUp: boolean;
  /** When the task opened. It is a hint, since a file may grow. */
  readonly sizeBytes: number;
  /** Of a file, at that time. */
  readonly inode: number;
  readonly modifiedMs: number;
}

export const CHANGED = 'it was truncated or replaced during the run';
export const STANDARD_INPUT = 0;
/** Opening these by name fails when standard input is a socket, as it is in a child of Node. */
const STANDARD_INPUT_PATHS = ['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0'];
const INSPECTED_AT_ONCE = 16;
const STREAM = { kind: 'stream', isUsedUp: true, sizeBytes: 0, inode: 0, modifiedMs: 0 } as const;
const GONE = { ...STREAM, kind: 'splittable', isUsedUp: false } as const;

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

/**
 * Refuses what cannot be read, but for the first `done`, which an earlier task has been through.
 * It leaves no descriptor open, and takes no byte from a stream.
 */
export async function inspect(paths: readonly string[], encoding: Encoding, done: number): Promise<Source[]> {
  const sources: Source[] = [];
  while (sources.length < paths.length) {
    const group = paths.slice(sources.length, sources.length + INSPECTED_AT_ONCE);
    for (const outcome of await Promise.allSettled(group.map((path) => inspectOne(path, encoding)))) {
      const index = sources.length;
      const isGone = outcome.status === 'rejected';
      if (isGone && index >= done) throw cannotRead('INVALID_OPTION', paths[index], outcome.reason);
      sources.push({ path: paths[index], index, ...(isGone ? GONE : outcome.value) });
    }
  }
  return sources;
}

/** Otherwise lines would be lost in silence, or the tasks would each have part of another text. */
export function assertIntact({ inode, modifiedMs, sizeBytes }: Source, now: Stats): void {
  // Some file systems renumber a file that nobody has open.
  const isAnother = inode !== 0 && now.ino !== inode && (now.mtimeMs !== modifiedMs || now.size !== sizeBytes);
  if (isAnother || now.size < sizeBytes) throw new Error(CHANGED);
}

export function cannotRead(code: ErrorCode, path: string, error: unknown): WaterspoutError {
  const [name, description] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  const reason = name === undefined ? messageOf(error) : `${description} (${name})`;
  return new WaterspoutError(code, `cannot read ${path === '' ? "''" : nameOf(path)}: ${reason}`);
}

async function inspectOne(path: string, encoding: Encoding): Promise<Omit<Source, 'path' | 'index'>> {
  const stats = await (isStandardInput(path) ? promisify(fstat)(STANDARD_INPUT) : stat(path));
  if (stats.isDirectory()) throw new Error('it is a folder. Give the files in it instead');
  if (isStandardInput(path)) return { ...STREAM, isUsedUp: !stats.isFile() };
  if (stats.isSocket()) throw new Error('it is a socket. Connect to it in fromIterable instead');
  if (!stats.isFile()) {
    // Opening a FIFO to try it would let its writer go ahead, and then break the pipe.
    await access(path, constants.R_OK);
    return STREAM;
  }
  const generated = await isGenerated(path, stats);
  const kind = encoding.splittable && !generated ? 'splittable' : 'sequential';
  return { kind, isUsedUp: false, sizeBytes: stats.size, inode: generated ? 0 : stats.ino, modifiedMs: stats.mtimeMs };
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
