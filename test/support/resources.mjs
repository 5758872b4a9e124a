// What a process holds, for the tests that look for leaks.

import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const FLAGS_FIELD = 6;
const EXITING = 4;

let collect;

/** Of this thread. The second round takes what only weak tables held, and waits for the buffers of the first. */
export function collectGarbage() {
  setFlagsFromString('--expose-gc');
  collect ??= runInNewContext('gc');
  collect();
  collect();
}

/** Also lets the addon's finalizers run, and takes what they held. */
export async function collectAndFinalize() {
  for (let round = 0; round < 2; round++) {
    await nextTurn();
    collectGarbage();
  }
  await nextTurn();
}

export function liveHeapBytes() {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

function flagsOfThread(id) {
  try {
    return readFileSync(`/proc/self/task/${id}/stat`, 'utf8').split(') ').at(-1).split(' ')[FLAGS_FIELD];
  } catch {
    return EXITING;
  }
}

/** A zombie has ended, and only waits for whoever has adopted it. */
export function isAlive(pid) {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  if (error) throw error;
  return /^[^Z]/.test(stdout.trim());
}

/** On Linux. A thread that has been joined can stay listed for a while, marked as exiting. */
export function threadsAndDescriptors() {
  const isRunning = (id) => (flagsOfThread(id) & EXITING) === 0;
  return [readdirSync('/proc/self/task').filter(isRunning).length, readdirSync('/proc/self/fd').length];
}
