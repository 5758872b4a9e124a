import type { Failure } from '../base/errors.js';

/** A failure as the engine passes it around, with what an error about it would need to say. */
export interface Fault extends Omit<Failure, 'attempt'> {
  /** Who failed at what, such as `count[1] failed on { word: 'a' }`. Null where only the spout knows the tuple. */
  readonly place: string | null;
  readonly cause?: unknown;
}

export function failureOf({ kind, component, message }: Fault, attempt: number): Failure {
  return { kind, component, message, attempt };
}
