import type { Commands } from '../executor/commands.js';
import type { LinkEnd } from '../link/ring-link.js';
import type { Report } from '../task/runtime.js';

/** One life of one executor. What it is asked after its death gets no answer. */
export interface Member extends Commands {
  /** Ends it, and resolves when its output is written. `force` is for one that has not closed. It is no death. */
  dismiss(force: boolean): Promise<void>;
}

export interface Death {
  /** What happened, as the start of a sentence. */
  readonly message: string;
  readonly cause?: unknown;
  /** The task that caused it, where that is known. */
  readonly task?: number;
}

export interface MemberEvents {
  report(report: Report): void;
  died(death: Death): void;
}

/** Starts executors: on threads, on the host, or in a simulation. */
export type Launch = (executor: number, ends: ReadonlyMap<number, LinkEnd>, events: MemberEvents) => Member;
