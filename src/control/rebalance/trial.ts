import { WaterspoutError } from '../../base/errors.js';
import { messageOf } from '../../base/preview.js';
import type { Survey } from '../../executor/commands.js';
import type { Run } from '../../task/runtime.js';
import { taskLabel } from '../../topology/task-label.js';
import type { Member } from '../crew.js';
import { Interrupted } from '../roster.js';
import { type Governor, within } from './governor.js';
import { lull } from './lull.js';
import { SpoutMoves } from './spout-moves.js';

/** What the tasks that were opened in vain get to close, and their threads to end. */
const DISCARD_MS = 2000;

/** Spout tasks that were to move and cannot just now, each with the refusal if it must. */
export class Anchored {
  constructor(readonly refusals: ReadonlyMap<number, WaterspoutError>) {}
}

/** All of a rebalance that can still be called off. */
export class Trial {
  /** For the error, if the time runs out. */
  awaited = 'lost threads to come back';
  private readonly abortion = Promise.withResolvers<never>();
  private reason: { readonly error: unknown } | null = null;
  private hasLost = false;

  constructor(private readonly governor: Governor) {
    this.abortion.promise.catch(() => {});
  }

  abort(error: unknown): void {
    this.reason ??= { error };
    this.abortion.reject(error);
  }

  survey(): Promise<Survey[]> {
    return this.unlessAborted(this.governor.roster.ask((member) => member.survey()));
  }

  /** Calls `commit` in the turn in which the change becomes certain. Until then, any error leaves the run as it was. */
  async run(next: Run, commit: () => Promise<void>): Promise<void> {
    const { roster } = this.governor;
    const moves = new SpoutMoves(this.governor, next);
    const stopWatching = roster.watch((error) => {
      this.hasLost ||= error instanceof Interrupted;
      this.abort(error);
    });
    try {
      if (!roster.isWhole) throw new Interrupted();
      await this.prepare(next);
      this.awaited = 'the tuples in flight';
      await lull(this.governor, { ask: (question) => this.ask(question), sleep: (ms) => this.sleep(ms) });
      await this.ask((member) => member.change('inspect'));
      await this.moveSpouts(moves);
      this.throwIfAborted();
    } catch (error) {
      await this.callOff(moves).finally(stopWatching);
      throw error;
    }
    stopWatching();
    await commit();
  }

  private async prepare(next: Run): Promise<void> {
    const { crew, roster } = this.governor;
    this.awaited = 'new threads and tasks to open';
    await crew.prepare?.(next);
    this.throwIfAborted();
    roster.recruit(next.plan);
    const epoch = { plan: next.plan, settings: next.settings, memory: next.board.memory };
    const prepared = roster.tellAll((member, executor) => member.prepare(epoch, roster.takeEnds(executor)));
    this.governor.learn(await this.unlessAborted(prepared.catch(refuse)));
  }

  private async moveSpouts(moves: SpoutMoves): Promise<void> {
    if (moves.isEmpty) return;
    this.awaited = 'spouts to open';
    const { graph, plan } = this.governor.run;
    const refusals = (await moves.unseat()).map(({ task, why }) => {
      const message = `The rebalance is refused, since ${taskLabel(graph, plan.tasks[task - 1])} must move, and ${why}`;
      return [task, new WaterspoutError('FAILED', message)] as const;
    });
    if (refusals.length > 0) throw new Anchored(new Map(refusals));
    this.throwIfAborted();
    await this.unlessAborted(moves.seat().catch(refuse));
  }

  private async callOff(moves: SpoutMoves): Promise<void> {
    const { governor } = this;
    const { roster, crew } = governor;
    if (governor.isClosing) return;
    await moves
      .undo(() => this.hasLost)
      .catch((error) => {
        governor.fail(error);
        throw error;
      });
    const cancelled = roster.tellAll((member) => member.change('cancel'));
    const activated = roster.tell((member) => member.setActive(governor.isActive));
    await within(governor, DISCARD_MS, cancelled);
    const discharged = roster.keepOnly(governor.run.plan);
    governor.adopt(governor.run);
    if (!(await within(governor, DISCARD_MS, discharged))) roster.abandonDischarged();
    await Promise.all([crew.tidy?.(), within(governor, DISCARD_MS, activated)]);
  }

  private ask<T>(question: (member: Member<unknown>) => Promise<T>): Promise<T[]> {
    this.throwIfAborted();
    return this.unlessAborted(this.governor.roster.tell(question));
  }

  private sleep(delayMs: number): Promise<void> {
    return this.unlessAborted(this.governor.sleep(delayMs));
  }

  private async unlessAborted<T>(work: Promise<T>): Promise<T> {
    const result = await Promise.race([work, this.abortion.promise]);
    this.throwIfAborted();
    return result;
  }

  private throwIfAborted(): void {
    if (this.reason !== null) throw this.reason.error;
  }
}

/** What would end a run that is starting only refuses a rebalance. */
function refuse(error: unknown): never {
  if (error instanceof WaterspoutError && error.code === 'FAILED') throw error;
  const cause = error instanceof WaterspoutError ? error.cause : error;
  throw new WaterspoutError('FAILED', `The rebalance is refused, since ${messageOf(error)}`, { cause });
}
