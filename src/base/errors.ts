export type ErrorCode =
  | 'INVALID_TOPOLOGY'
  | 'INVALID_OPTION'
  | 'INVALID_TUPLE'
  | 'TOO_LARGE'
  | 'OVERFLOW'
  | 'OVERLOADED'
  | 'TIMEOUT'
  | 'FAILED'
  | 'STOPPED'
  | 'FATAL';

/** Why a tuple's tree failed. */
export interface Failure {
  readonly kind: 'error' | 'timeout' | 'lost';
  readonly component: string | null;
  readonly message: string;
  /** From 1. Only `retry` raises it. */
  readonly attempt: number;
}

/** Every error that Waterspout raises. `cause` holds the user's own error, where there is one. */
export class WaterspoutError extends Error {
  readonly code: ErrorCode;
  /** The tuple's failure behind this error, if it has one. */
  declare readonly failure?: Failure;
  /** What a call had gathered before it failed. */
  declare readonly replies?: readonly unknown[];

  constructor(
    code: ErrorCode,
    message: string,
    details: { cause?: unknown; failure?: Failure; replies?: readonly unknown[] } = {},
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    if (details.failure) this.failure = details.failure;
    if (details.replies) this.replies = details.replies;
  }
}
WaterspoutError.prototype.name = 'WaterspoutError';
