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

  constructor(code: ErrorCode, message: string, details: { cause?: unknown; failure?: Failure } = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    if (details.failure) this.failure = details.failure;
  }
}
WaterspoutError.prototype.name = 'WaterspoutError';
