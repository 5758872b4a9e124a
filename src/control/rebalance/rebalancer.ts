import { WaterspoutError } from '../../base/errors.js';
import { type Change, changeSettings } from '../../base/options.js';
import type { Settings } from '../../base/settings.js';
import { Board } from '../../metrics/board.js';
import { Mobility } from '../../topology/mobility.js';
import { replan } from '../../topology/replanner.js';
import { listLeftovers, unfinishedWork } from '../leftovers.js';
import { Interrupted } from '../roster.js';
import { commit } from './commit.js';
import { type Governor, stoppedError } from './governor.js';
import { Anchored, Trial } from './trial.js';

/** Leads rebalances, one at a time: plans each, tries it until it is refused or certain, and commits it. */
export class Rebalancer {
  private lastEpoch = 0;
  private trial: Trial | null = null;

  constructor(private readonly governor: Governor) {}

  async rebalance(change: Change, timeoutMs: number): Promise<void> {
    const { governor } = this;
    const settings = changeSettings(governor.run.settings, change);
    const anchored = new Map<number, unknown>();
    let timeout: WaterspoutError | null = null;
    const cancelDeadline = governor.after(timeoutMs, () => {
      const what = listLeftovers(unfinishedWork(governor.run));
      const message = `The rebalance was not ready within ${timeoutMs} ms, while it waited for ${this.trial?.awaited}. The run goes on as it was.`;
      timeout = new WaterspoutError('TIMEOUT', message + what);
      this.trial?.abort(timeout);
    });
    try {
      for (;;) {
        if (governor.isEnding) throw stoppedError();
        if (timeout !== null) throw timeout;
        try {
          return await this.attempt(settings, anchored);
        } catch (error) {
          // Another plan may do without moving that spout, and after a death the same one is as good as it was.
          if (!(error instanceof Anchored || error instanceof Interrupted)) throw error;
          if (error instanceof Anchored) for (const [task, refusal] of error.refusals) anchored.set(task, refusal);
        }
      }
    } finally {
      cancelDeadline();
      this.trial = null;
    }
  }

  /** The run is stopping or failing. A change that is not yet certain is called off. */
  interrupt(): void {
    this.trial?.abort(stoppedError());
  }

  private async attempt(settings: Settings, anchored: ReadonlyMap<number, unknown>): Promise<void> {
    const { governor } = this;
    const { run } = governor;
    const trial = new Trial(governor);
    this.trial = trial;
    const surveys = await trial.survey();
    const mobility = new Mobility(run.graph, run.plan, {
      handOver: new Set(surveys.flatMap(({ handOver }) => handOver)),
      countsKnown: surveys.flatMap(({ countsKnown }) => countsKnown),
      anchored,
      hasCheckpoint: (task) => governor.checkpoints.get(task) !== undefined,
    });
    const plan = replan(run, settings, ++this.lastEpoch, mobility);
    const next = { ...run, settings, plan, board: new Board(plan) };
    await trial.run(next, () => commit(governor, next));
    for (const message of mobility.caveatsOf(plan, settings))
      governor.report({ type: 'log', level: 'warn', fields: {}, message });
  }
}
