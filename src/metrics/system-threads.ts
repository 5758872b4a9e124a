// What Linux knows of this process's threads. Other systems have no /proc, and give none.

import { existsSync, readdirSync } from 'node:fs';
import { threadId } from 'node:worker_threads';
import { readOrEmpty } from '../base/read-or-empty.js';
import { type Board, ExecutorCell } from './board.js';
import type { SystemThread } from './reading.js';

const THREADS = '/proc/self/task';

/** Notes on the board that the calling thread is this executor's. */
export function signIn(board: Board, executor: number): void {
  const at = board.executorAt(executor);
  board.cells[at + ExecutorCell.systemThread] = Number.parseInt(readOrEmpty('/proc/thread-self/stat'), 10) || 0;
  board.cells[at + ExecutorCell.nodeThread] = threadId;
}

export function readSystemThreads(): SystemThread[] {
  return (existsSync(THREADS) ? readdirSync(THREADS) : []).flatMap((id) => {
    const [cpuNs, starvedNs] = readOrEmpty(`${THREADS}/${id}/schedstat`).split(' ').map(Number);
    // It has ended since it was listed.
    if (starvedNs === undefined) return [];
    return { id: Number(id), cpuSeconds: cpuNs / 1e9, starvedSeconds: starvedNs / 1e9 };
  });
}
