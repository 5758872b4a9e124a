import type { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import { type Failure, WaterspoutError } from '../base/errors.js';

/** A tracked tuple that the host has given an input, from then until its outcome. */
export interface Ticket {
  /** Takes it out of the input's queue, if it is still there. */
  withdraw: (() => void) | null;
  /** Asked when its turn in the queue has come. */
  isWanted(): boolean;
  /** It is about to be emitted, for the first time or again. */
  begin(): Call | null;
  /** Returns whether it is worth another attempt, or a dead letter. */
  attemptFailed(fault: Fault, failure: Failure): boolean;
  acked(): void;
  failed(failure: Failure): void;
  reject(error: unknown): void;
}

/** One `send`. */
export class Request implements Ticket {
  withdraw: (() => void) | null = null;
  /** Of the attempt that failed last. */
  private cause: unknown = undefined;

  constructor(
    readonly acked: () => void,
    readonly reject: (error: unknown) => void,
  ) {}

  isWanted(): boolean {
    return true;
  }

  begin(): null {
    return null;
  }

  attemptFailed(fault: Fault): boolean {
    this.cause = fault.cause;
    return true;
  }

  failed(failure: Failure): void {
    this.reject(treeFailed(failure, this.cause));
  }
}

export function treeFailed(failure: Failure, cause: unknown, replies?: readonly unknown[]): WaterspoutError {
  const where = failure.component === null ? '' : ` in ${JSON.stringify(failure.component)}`;
  return new WaterspoutError('FAILED', `The tuple failed${where}: ${failure.message}`, { failure, cause, replies });
}
