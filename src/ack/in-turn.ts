import { Queue } from '../base/queue.js';

const waiting = new Queue<() => void>();
let isBusy = false;

/**
 * Runs `step` now or, if it comes from within another step, once that and the earlier ones are over. A relay's parent
 * can be a relay, in a chain that is longer than any stack.
 */
export function inTurn(step: () => void): void {
  waiting.push(step);
  if (isBusy) return;
  isBusy = true;
  try {
    while (waiting.length > 0) waiting.shift()();
  } finally {
    isBusy = false;
  }
}
