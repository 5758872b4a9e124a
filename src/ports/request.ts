import type { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import { type Failure, WaterspoutError } from '../base/errors.js';

/** A tracked tuple that the host has given an input, from then until its outcome. This one is a `send`'s. */
export class Request {
  /** Takes it out of the input's queue, if it is still there. */
  withdraw: (() => void) | null = null;
  /** Of the attempt that failed last. */
  protected cause: unknown;

  constructor(
    protected readonly resolve: (replies: never) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Asked when its turn in the queue has come. */
  isWanted(): boolean {
    return true;
  }

  /** It is about to be emitted, for the first time or again. */
  begin(): Call | null {
    return null;
  }

  /** Returns whether it is worth another attempt, or a dead letter. */
  attemptFailed(fault: Fault, _failure: Failure): boolean {
    this.cause = fault.cause;
    return true;
  }

  acked(): void {
    this.resolve(undefined as never);
  }

  failed(failure: Failure, replies?: readonly unknown[]): void {
    const where = failure.component === null ? '' : ` in ${JSON.stringify(failure.component)}`;
    this.reject(
      new WaterspoutError('FAILED', `The tuple failed${where}: ${failure.message}`, {
        failure,
        cause: this.cause,
        replies,
      }),
    );
  }

  reject(error: unknown): void {
    this.onError(error);
  }
}
