import type { Settling, Tally } from '../executor/commands.js';
import type { Member } from './crew.js';

/** Between waves, while the only thing left is a frame that a slow link has not delivered. */
const AWAIT_FRAMES_MS = 2;

export interface Polling {
  /** Puts a question to every executor. */
  ask<T>(question: (member: Member<unknown>) => Promise<T>): Promise<T[]>;
  sleep(delayMs: number): Promise<void>;
}

/**
 * Waits until nothing is queued, running or on its way anywhere, and returns how much the spouts have emitted.
 * Executors answer at different moments, so one wave can miss a frame. Two waves with equal counts cannot.
 * It gives up after `mostWaves` in which something moved.
 */
export async function settle(polling: Polling, progress: Partial<Settling>, mostWaves = Infinity): Promise<number> {
  const settling = { heldBefore: 0, sealsBefore: 0, sealsSpouts: false, hasFinished: false, ...progress };
  for (let before: Tally | null = null, waves = 0; ;) {
    const tallies = await polling.ask((member) => member.settle(settling));
    const total = (count: keyof Tally) => tallies.reduce((sum, tally) => sum + tally[count], 0);
    const now = { sent: total('sent'), received: total('received'), spoutEmits: total('spoutEmits') };
    const isStill = before?.sent === now.sent && before.received === now.received;
    if (now.sent === now.received && (tallies.length === 1 || isStill)) return now.spoutEmits;
    if (isStill) await polling.sleep(AWAIT_FRAMES_MS);
    else if (++waves >= mostWaves) return now.spoutEmits;
    before = now;
  }
}
