import { messageOf } from '../base/preview.js';
import type { ErrorCode } from '../index.js';

/** Storm's DRPCExceptionType, with its number in Thrift and its status in HTTP. */
export const EXCEPTION_TYPES = {
  INTERNAL_ERROR: { number: 0, status: 500 },
  SERVER_SHUTDOWN: { number: 1, status: 503 },
  SERVER_TIMEOUT: { number: 2, status: 504 },
  FAILED_REQUEST: { number: 3, status: 400 },
} as const;

type ExceptionType = keyof typeof EXCEPTION_TYPES;

/** Storm has no type for overload. SERVER_SHUTDOWN is the one that sends a client to another server. */
const TYPES_BY_CODE: Partial<Record<ErrorCode, ExceptionType>> = {
  FAILED: 'FAILED_REQUEST',
  INVALID_TUPLE: 'FAILED_REQUEST',
  TOO_LARGE: 'FAILED_REQUEST',
  TIMEOUT: 'SERVER_TIMEOUT',
  OVERLOADED: 'SERVER_SHUTDOWN',
  STOPPED: 'SERVER_SHUTDOWN',
};

/** What a client is told. */
export class DrpcError extends Error {
  constructor(
    readonly type: ExceptionType,
    message: string,
    readonly status: number = EXCEPTION_TYPES[type].status,
  ) {
    super(message);
  }

  static from(error: unknown): DrpcError {
    if (error instanceof DrpcError) return error;
    const code: ErrorCode = Object(error).code;
    return new DrpcError(TYPES_BY_CODE[code] ?? 'INTERNAL_ERROR', messageOf(error));
  }
}

export function badRequest(message: string, status?: number): DrpcError {
  return new DrpcError('FAILED_REQUEST', message, status);
}
