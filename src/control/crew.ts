import type { Change } from '../base/options.js';
import type { Commands } from '../executor/commands.js';
import type { LinkEnd } from '../link/ring-link.js';
import type { Sighting } from '../metrics/lookout.js';
import type { Reading } from '../metrics/reading.js';
import type { Report, Run } from '../task/runtime.js';

/** One life of one executor. What it is asked after its death gets no answer. */
export interface Member<End = LinkEnd> extends Commands<End> {
  /** Ends it, and resolves when its output is written. `force` is for one that has not closed. It is no death. */
  dismiss(force: boolean): Promise<void>;
}

export interface Death {
  /** What happened, as the start of a sentence. */
  readonly message: string;
  readonly cause?: unknown;
  /** The task that caused it, where that is known. */
  readonly task?: number;
  /** Its whole process is gone, or out of reach. */
  readonly isOfProcess?: boolean;
}

export interface MemberEvents {
  report(report: Report): void;
  died(death: Death): void;
}

/** Starts an executor. `ends` has its end of a link to every other, by their index. */
export type Launch<End = LinkEnd> = (
  executor: number,
  ends: ReadonlyMap<number, End>,
  events: MemberEvents,
) => Member<End>;

/** What a crew can tell the coordinator, or ask of it for a peer. */
export interface CrewEvents {
  report(report: Report): void;
  /** Both executors are alive, and what was on its way between them is lost. */
  linkBroke(first: number, second: number, reason: string): void;
  stop(timeoutMs: number): void;
  setActive(isActive: boolean): Promise<void>;
  rebalance(change: Change, timeoutMs: number): Promise<void>;
  observe(stacksOf: readonly number[]): Promise<Reading>;
}

/** Where a run's executors come from: the threads of one process, several processes, or a simulation. */
export interface Crew<End = LinkEnd> {
  launch(...args: Parameters<Launch<End>>): Member<End>;
  /** The two ends of a new link, which replaces any before it between these executors. */
  link(first: number, second: number): [End, End];
  /** Before the first launch. */
  begin?(events: CrewEvents): void;
  /** Every task is open. */
  started?(): void;
  /** A rebalance is about to launch executors for this run. */
  prepare?(next: Run): Promise<void>;
  /** It is done or called off, and this is the run from now on. Links to any other executors are no more. */
  adopt?(run: Run): void;
  /** After that, once those executors have ended: ends the processes that have none left. */
  tidy?(): Promise<void>;
  /** Brings the board up to date with executors that keep one of their own. */
  refresh?(): Promise<void>;
  /** The same, and gives what the lookouts of the other processes see, of those that answer. */
  look?(stacksOf: readonly number[]): Promise<Sighting[]>;
  /** The run is over, with this error or with undefined. */
  disband?(error: unknown): Promise<void>;
}
