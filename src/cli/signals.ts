import { constants } from 'node:os';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;
export type StopSignal = (typeof STOP_SIGNALS)[number];

/** One Ctrl-C can arrive twice: from the terminal, and passed on by a parent such as npm. */
const ECHO_WINDOW_MS = 100;

export function exitCodeOf(signal: StopSignal): number {
  return 128 + constants.signals[signal];
}

/** Offers the first signal to `drain`. A signal that it declines, or a second one, ends the process at once. */
export function handleSignals(drain: (signal: StopSignal) => boolean): void {
  let firstAtMs: number | undefined;
  const listener = (signal: StopSignal): void => {
    if (firstAtMs === undefined) {
      firstAtMs = performance.now();
      if (!drain(signal)) quit(signal);
    } else if (performance.now() - firstAtMs > ECHO_WINDOW_MS) quit(signal);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, listener);
}

/** Gives the signals back to the system, which needs no turn of the event loop to act on them. */
export function releaseSignals(): void {
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal);
}

/** By the signal itself, because `process.exit` waits for a thread that is stuck in a system call. */
function quit(signal: StopSignal): void {
  releaseSignals();
  process.kill(process.pid, signal);
  // A container's first process is immune to a signal that it does not handle.
  process.exit(exitCodeOf(signal));
}
