import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { type Cargo, MAX_CARGO_BYTES } from '../codec/cargo.js';
import { UnsupportedValue } from '../codec/value/index.js';
import type { Task } from './task.js';

/** The refusal of a rebalance, for what a task has in memory just now. `problem` follows the task's name. */
export function immovable(task: Task, problem: string, cause?: unknown): WaterspoutError {
  return new WaterspoutError('FAILED', `The rebalance is refused, since ${task.label} ${problem}`, { cause });
}

/** Inspects what a task would pass on. `what` says what it is, and `key` which. */
export function checkCargo(task: Task, cargo: Cargo<object>, value: unknown, what: string, key?: unknown): void {
  try {
    cargo.inspect(value);
  } catch (error) {
    if (!(error instanceof UnsupportedValue)) throw immovable(task, `has ${what} that cannot be read`, error);
    const which = key === undefined ? '' : `, under the key ${preview(key)},`;
    throw immovable(
      task,
      `has ${what}${which} that holds ${error.found}. ` +
        'Only plain objects, arrays, Map, Set, Date, Buffer, typed arrays and scalars can move unchanged',
    );
  }
}

export function checkWeight(task: Task, bytes: number): void {
  if (bytes > MAX_CARGO_BYTES)
    throw immovable(
      task,
      `would bring what its thread must pass on to over ${MAX_CARGO_BYTES} bytes, which is the limit`,
    );
}
