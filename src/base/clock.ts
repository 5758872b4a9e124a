import { performance } from 'node:perf_hooks';
import timers from 'node:timers';

/** Time and turns of the event loop. The engine is handed one, so that a test can run it on virtual time. */
export interface Clock {
  /** Monotonic milliseconds. */
  now(): number;
  /** Milliseconds since 1970. */
  wallMs(): number;
  /** Returns the way to cancel. An infinite delay never fires. */
  after(delayMs: number, action: () => void): () => void;
  /** Runs `action` in the next turn of the event loop. */
  soon(action: () => void): void;
}

// Taken at once, so that the engine runs on the real ones whoever replaces them later.
const { clearTimeout, setImmediate, setTimeout } = timers;

/** Node fires a longer timer at once, so a longer wait is made of several. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.now(),
  wallMs: () => Date.now(),
  after(delayMs, action) {
    let timer: NodeJS.Timeout;
    const wait = (leftMs: number): void => {
      timer =
        leftMs > LONGEST_TIMER_MS
          ? setTimeout(wait, LONGEST_TIMER_MS, leftMs - LONGEST_TIMER_MS)
          : setTimeout(action, Math.max(1, Math.ceil(leftMs)));
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  },
  soon: (action) => void setImmediate(action),
};
