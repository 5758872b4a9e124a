// What the host and an executor's thread say to each other.

import type { PortableError } from '../base/portable-error.js';
import type { LinkEnd } from '../link/ring-link.js';
import type { Report } from '../task/runtime.js';
import type { Charter } from './charter.js';
import type { OutputMessage } from './output-protocol.js';
import type { Answer, MemberMethod } from './questions.js';

/** The thread's `workerData`. */
export interface Briefing extends Charter {
  readonly executor: number;
  readonly ends: ReadonlyMap<number, LinkEnd>;
  readonly board: SharedArrayBuffer;
  readonly output: SharedArrayBuffer;
  /** One word: the reports that the thread has posted and the host has not read. The thread waits on it. */
  readonly unread: Int32Array;
}

export const MOST_UNREAD_REPORTS = 4096;

export type Order =
  | { readonly type: 'call'; readonly id: number; readonly method: MemberMethod; readonly args: readonly unknown[] }
  | { readonly type: 'exit' };

export type Message =
  | OutputMessage
  | Answer
  /** The topology's module has loaded, or has failed to. */
  | { readonly type: 'loaded' }
  | { readonly type: 'report'; readonly report: Report }
  /** The thread is about to end. `task` is 0 if it is not known. */
  | { readonly type: 'stray'; readonly what: string; readonly task: number; readonly error?: PortableError };
