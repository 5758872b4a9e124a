import { WaterspoutError } from '../../base/errors.js';
import type { Abilities } from '../../executor/commands.js';
import type { Report, Run } from '../../task/runtime.js';
import type { Crew } from '../crew.js';
import type { Recovery } from '../recovery.js';
import type { Roster } from '../roster.js';

/** What a rebalance needs of the coordinator. */
export interface Governor {
  readonly run: Run;
  readonly crew: Crew<unknown>;
  readonly roster: Roster;
  readonly recovery: Recovery;
  readonly abilities: Abilities;
  readonly checkpoints: Map<number, unknown>;
  readonly isActive: boolean;
  readonly isClosing: boolean;
  /** The run is stopping, or its input is over. */
  readonly isEnding: boolean;
  now(): number;
  /** Returns the way to cancel. It does not outlive the run. */
  after(delayMs: number, action: () => void): () => void;
  sleep(delayMs: number): Promise<void>;
  report(report: Report): void;
  fail(error: unknown): void;
  /** New tasks have these. */
  learn(abilities: readonly Abilities[]): void;
  /** A rebalance is done or called off, and this is the run from now on. */
  adopt(run: Run): void;
}

/** Whether `work` was over in time. It rejects if `work` does by then. */
export function within(governor: Pick<Governor, 'after'>, limitMs: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancel = governor.after(limitMs, () => resolve(false));
    work.then(() => resolve(true), reject).finally(cancel);
  });
}

export function stoppedError(): WaterspoutError {
  return new WaterspoutError('STOPPED', 'The run has stopped, is stopping, or is at the end of its input');
}
