import { type ErrorCode, WaterspoutError } from './errors.js';
import { messageOf } from './preview.js';

/** A thrown value as JSON, so that it can leave its thread. A structured clone would drop its name and code. */
export interface PortableError {
  readonly message: string;
  readonly name?: string;
  readonly stack?: string;
  readonly code?: string | number;
  readonly cause?: PortableError;
}

const DEEPEST_CAUSE = 8;

export function packError(thrown: unknown, depth = 0): PortableError | undefined {
  if (thrown === undefined || depth === DEEPEST_CAUSE) return undefined;
  const message = messageOf(thrown);
  if (!(thrown instanceof Error || Error.isError(thrown))) return { message };
  const { name, stack, code, cause } = thrown as Error & { code?: unknown };
  return {
    message,
    name: String(name),
    stack: typeof stack === 'string' ? stack : undefined,
    code: typeof code === 'string' || typeof code === 'number' ? code : undefined,
    cause: packError(cause, depth + 1),
  };
}

/** What was thrown without being an Error comes back as its text. */
export function unpackError(packed: PortableError | undefined): unknown {
  if (packed?.name === undefined) return packed?.message;
  const { name, message, stack, code } = packed;
  const cause = unpackError(packed.cause);
  const error =
    name === WaterspoutError.prototype.name
      ? new WaterspoutError(code as ErrorCode, message, { cause })
      : Object.assign(
          new Error(message, cause === undefined ? undefined : { cause }),
          code === undefined ? {} : { code },
        );
  Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  error.stack = stack;
  return error;
}
