import type { Failure } from '../base/errors.js';
import { type PortableError, packError, unpackError } from '../base/portable-error.js';

/** A failure as the engine passes it around, with what an error about it would need to say. */
export interface Fault extends Omit<Failure, 'attempt'> {
  /** Who failed at what, such as `count[1] failed on { word: 'a' }`. Null where only the spout knows the tuple. */
  readonly place: string | null;
  readonly cause?: unknown;
}

export function failureOf({ kind, component, message }: Fault, attempt: number): Failure {
  return { kind, component, message, attempt };
}

/** A fault as it travels: its `cause` is a `PortableError`, since what users throw may not be fit to. */
export function packFault(fault: Fault): Fault {
  return { ...fault, cause: packError(fault.cause) };
}

export function unpackFault(fault: Fault): Fault {
  return { ...fault, cause: unpackError(fault.cause as PortableError) };
}
