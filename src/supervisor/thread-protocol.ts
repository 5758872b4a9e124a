// What the host and an executor's thread say to each other.

import type { PortableError } from '../base/portable-error.js';
import type { Settings } from '../base/settings.js';
import type { Commands } from '../executor/commands.js';
import type { LinkEnd } from '../link/ring-link.js';
import type { Report } from '../task/runtime.js';
import type { GraphDescription } from '../topology/describe.js';
import type { Plan } from '../topology/plan.js';
import type { OutputMessage } from './output-protocol.js';

/** The thread's `workerData`. */
export interface Briefing {
  readonly module: string;
  readonly description: GraphDescription;
  readonly plan: Plan;
  readonly settings: Settings;
  readonly logs: boolean;
  readonly takesFailures: boolean;
  readonly executor: number;
  readonly ends: ReadonlyMap<number, LinkEnd>;
  readonly board: SharedArrayBuffer;
  readonly output: SharedArrayBuffer;
  /** One word: the reports that the thread has posted and the host has not read. The thread waits on it. */
  readonly unread: Int32Array;
}

export const MOST_UNREAD_REPORTS = 4096;

export type Order =
  | { readonly type: 'call'; readonly id: number; readonly method: keyof Commands; readonly args: readonly unknown[] }
  | { readonly type: 'exit' };

export type Message =
  | OutputMessage
  | { readonly type: 'answer'; readonly id: number; readonly value?: unknown; readonly error?: PortableError }
  /** A report's `cause` is a `PortableError` here. */
  | { readonly type: 'report'; readonly report: Report }
  /** The thread is about to end. `task` is 0 if it is not known. */
  | { readonly type: 'stray'; readonly what: string; readonly task: number; readonly error?: PortableError };
