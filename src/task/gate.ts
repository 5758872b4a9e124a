/** The reasons why a task cannot take a tuple just now, as bits. With none set, a sender on its thread simply calls it. */
export enum Gate {
  /** One of its calls is on the stack. */
  running = 1,
  /** Earlier tuples from this thread are waiting for it. */
  queued = 2,
  /** What it has emitted is backed up. */
  full = 4,
  /** It has as many calls in flight, or inputs gathered, as it may. */
  saturated = 8,
  /** `tick` or `finish` is running, or waiting for the calls in flight. */
  exclusive = 16,
  /** Its cycle is congested, and takes nothing from outside. */
  entryShut = 32,
  /** It is not open yet, or no longer. */
  closed = 64,
  /** It may not emit any more. */
  sealed = 128,
  /** A rebalance is under way, and what it emits waits in its `Diversion`. */
  diverted = 256,
  /** It has yet to be given what the task before it held. */
  catchingUp = 512,
}

/** The bits that stop a task from taking a tuple that has queued. */
export function stopBits(inCycle: boolean): number {
  return ~(Gate.queued | Gate.sealed | Gate.diverted | (inCycle ? Gate.entryShut : 0));
}
