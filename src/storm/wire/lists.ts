import { isTypedArray } from 'node:util/types';

/** What a child gets as a list. Bytes must have been ruled out. */
export function isList(value: unknown): value is Iterable<unknown> {
  return Array.isArray(value) || value instanceof Set || isTypedArray(value);
}
