import { packError } from '../base/portable-error.js';
import type { RecentError } from './reading.js';

/** An error as a task tells of it. */
export type ErrorNote = Omit<RecentError, 'atMs' | 'component'>;

interface Mishap extends Pick<ErrorNote, 'kind' | 'message' | 'place'> {
  readonly cause?: unknown;
}

const LONGEST_MESSAGE = 2000;
const LONGEST_STACK = 8000;
const NOTES_PER_SECOND = 3;
/** So that one component's errors do not push out all others. */
const MOST_PER_COMPONENT = 5;
const MOST = 50;

export function errorNote(task: number, { kind, message, place, cause }: Mishap): ErrorNote {
  const stack = packError(cause)?.stack?.slice(0, LONGEST_STACK) ?? null;
  return { task, kind, message: message.slice(0, LONGEST_MESSAGE), place, stack };
}

/** Keeps a task that fails on every tuple from spending its time on telling of it. */
export class NoteQuota {
  private secondEndsAt = -Infinity;
  private left = 0;

  take(now: number): boolean {
    if (now >= this.secondEndsAt) {
      this.secondEndsAt = now + 1000;
      this.left = NOTES_PER_SECOND;
    }
    return this.left-- > 0;
  }
}

/** Both have the newest first. An error takes the place of an earlier one that said the same. */
export function withError(errors: readonly RecentError[], error: RecentError): RecentError[] {
  const own = errors.filter(({ component, message }) => component === error.component && message !== error.message);
  const kept = new Set(own.slice(0, MOST_PER_COMPONENT - 1));
  return [error, ...errors.filter((other) => other.component !== error.component || kept.has(other))].slice(0, MOST);
}
