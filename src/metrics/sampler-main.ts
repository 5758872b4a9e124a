// The entry point of the thread that samples the board. A timer on the main thread would never see a task there at work.

import { workerData } from 'node:worker_threads';
import { Board } from './board.js';
import type { SamplerBriefing } from './lookout.js';
import { TimeSheet } from './time-sheet.js';

const MEAN_PAUSE_MS = 5;
/** After so many samples in which no task ran, the pauses are longer until one does. */
const IDLE_SAMPLES = 100;
const MEAN_IDLE_PAUSE_MS = 25;
/** A sample that comes later than this, as when the process was suspended, says nothing of the time before it. */
const LONGEST_WEIGHT_MS = 100;

const { plan, worker, boardMemory, sheetCells }: SamplerBriefing = workerData;
const board = new Board(plan, boardMemory);
const sheet = new TimeSheet(plan, sheetCells);
const neverNotified = new Int32Array(new SharedArrayBuffer(4));

for (let idleSamples = 0, lastAtMs = performance.now(); ;) {
  // Uneven pauses keep it from falling into step with a task's timer.
  const pauseMs = (idleSamples < IDLE_SAMPLES ? MEAN_PAUSE_MS : MEAN_IDLE_PAUSE_MS) * (0.5 + Math.random());
  Atomics.wait(neverNotified, 0, 0, pauseMs);
  const atMs = performance.now();
  const isAnyRunning = sheet.sample(board, worker, Math.min(LONGEST_WEIGHT_MS, atMs - lastAtMs) / 1000);
  idleSamples = isAnyRunning ? 0 : idleSamples + 1;
  lastAtMs = atMs;
}
