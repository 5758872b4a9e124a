import { inspect } from 'node:util';

const LONGEST_PREVIEW = 300;

/** A user's value on one short line, for an error message. */
export function preview(value: unknown): string {
  const text = inspect(value, {
    breakLength: Infinity,
    compact: true,
    depth: 2,
    maxArrayLength: 8,
    maxStringLength: 80,
  });
  return text.length > LONGEST_PREVIEW ? `${text.slice(0, LONGEST_PREVIEW)}…` : text;
}

/** What a thrown value says. Users may throw anything. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown === 'string') return thrown;
  return thrown instanceof Error || Error.isError(thrown) ? String(thrown.message) : preview(thrown);
}
