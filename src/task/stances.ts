// After each duty cycle: shows on the board what each task is waiting for, so that it can be sampled from outside.

import { Stance, TaskCell } from '../metrics/board.js';
import type { BoltTask } from './bolt-task.js';
import { Gate } from './gate.js';
import type { SpoutTask } from './spout-task.js';

export function showSpout(task: SpoutTask): void {
  const { cells, at } = task;
  const { limit } = task.trees;
  cells[at + TaskCell.stance] = spoutStance(task);
  cells[at + TaskCell.open] = limit.pending;
  cells[at + TaskCell.limit] = limit.allowed;
}

export function showBolt(task: BoltTask, now: number): void {
  const { cells, at } = task;
  cells[at + TaskCell.stance] = boltStance(task, now);
  cells[at + TaskCell.open] = task.inFlight;
  if (task.keys !== null && task.runtime.board.isWatched) task.keys.review(now);
}

function spoutStance(task: SpoutTask): number {
  if (task.gate & Gate.full) return Stance.heldBack;
  if (!task.trees.limit.hasRoom) return Stance.atLimit;
  return task.isPulling ? Stance.waiting : Stance.free;
}

function boltStance(task: BoltTask, now: number): number {
  if (task.gate & Gate.full) return Stance.heldBack;
  const dueAt = task.intake !== null && task.mayCall ? task.intake.dueAt : Infinity;
  if (dueAt > now && dueAt !== Infinity) return Stance.lingering;
  return task.inFlight > 0 ? Stance.waiting : Stance.free;
}
