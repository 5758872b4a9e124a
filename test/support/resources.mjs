// What a process holds, for the tests that look for leaks. Only `collectGarbage` works without Linux's /proc.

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

/** The fields after its name, the first of which is its state. Null if it has gone. */
function statOf(folder) {
  try {
    return readFileSync(`${folder}/stat`, 'utf8').split(') ').at(-1).split(' ');
  } catch {
    return null;
  }
}

/** A zombie has ended, and only waits for whoever has adopted it. */
export const isAlive = (pid) => (statOf(`/proc/${pid}`)?.[0] ?? 'Z') !== 'Z';

/** A thread that has been joined can stay listed for a while, marked as exiting. */
export function threadsAndDescriptors() {
  const isRunning = (id) => ((statOf(`/proc/self/task/${id}`)?.[FLAGS_FIELD] ?? EXITING) & EXITING) === 0;
  return [readdirSync('/proc/self/task').filter(isRunning).length, readdirSync('/proc/self/fd').length];
}
