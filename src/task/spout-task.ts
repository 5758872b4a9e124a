import type { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import type { Failure } from '../base/errors.js';
import { isThenable } from '../base/promises.js';
import { PollBackoff } from '../flow/poll-backoff.js';
import { TaskCell } from '../metrics/board.js';
import { checkSpoutTask } from '../topology/check-task.js';
import type { SpoutNode } from '../topology/graph.js';
import { spoutContext } from './context.js';
import { Gate } from './gate.js';
import { PendingTrees } from './pending-trees.js';
import { Probation } from './probation.js';
import { Replays } from './replays.js';
import type { Route } from './route.js';
import { SpoutOut } from './spout-out.js';
import { SpoutOutcomes } from './spout-outcomes.js';
import { Task } from './task.js';

/** What the user's `open` returned. */
interface UserSpout {
  nextTuple?(out: SpoutOut): unknown;
  ack?(id: unknown): unknown;
  fail?(id: unknown, failure: Failure, out: SpoutOut): unknown;
  activate?(): unknown;
  deactivate?(): unknown;
  handOver?(): unknown;
  close?(): unknown;
}

/** What the spout behind an input knows of its tuples, beyond what a user's does. */
export interface SpoutPort {
  /** The tuple with this id is about to be emitted, for the first time or again. */
  callOf(id: unknown): Call | null;
  /** Returns whether it is worth another attempt, or a dead letter. */
  attemptFailed(id: unknown, fault: Fault, failure: Failure): boolean;
}

/** Decides when one task of a spout is asked for tuples. */
export class SpoutTask extends Task<SpoutNode> {
  /** Routing sets it before the task opens, if dead letters have a subscriber. */
  deadLetterRoute: Route | null = null;
  /** Generated code notes the size of each tuple. */
  lastSize = 0;
  spout: UserSpout = {};
  port: SpoutPort | null = null;
  readonly out = new SpoutOut(this, null);
  /** A drain waits for `fail`, so a pause does not make this one full. */
  readonly outForFail = new SpoutOut(
    this,
    this.addRoom(() => (this.gate & Gate.diverted) === 0 && this.isBackedUp),
  );
  readonly trees = new PendingTrees(this);
  readonly replays = this.node.retry !== null || this.node.deadLetters.edges.length > 0 ? new Replays(this) : null;
  readonly probation = new Probation();
  readonly outcomes = new SpoutOutcomes(this);
  private readonly backoff = new PollBackoff(this.runtime.settings.wait === 'spin', this.runtime.clock);
  private isActive = false;
  /** A promise of `activate` or `deactivate` is pending. */
  private isSwitching = false;
  hasEnded = false;
  /** Its trees have gone to the task that replaces it. */
  hasLeft = false;
  /** It stays where it is in the latest rebalance, whose drain need not wait for its promises. */
  sitsOutPause = false;
  /** A promise of `nextTuple` is pending. */
  isPulling = false;
  /** Promises of the spout's other methods. A drain waits for these. */
  private inFlight = 0;

  override get full(): boolean {
    // A loop within one `nextTuple` would otherwise run on through a pause, and keep a stop from draining.
    const isPausedInCall = this.isPulling && !this.isActive && !this.isSwitching;
    // A rebalance waits for its `open`, which must not wait for room in turn.
    if (this.gate & Gate.diverted) return !this.isOpening;
    return this.isBackedUp || isPausedInCall;
  }

  private get isBackedUp(): boolean {
    return super.full || !this.trees.limit.hasRoom;
  }

  get isQuiet(): boolean {
    const { isPaused } = this.runtime;
    const mustReplay = this.replays?.isEmpty === false && !isPaused;
    const isAwaited = this.inFlight > 0 && !(isPaused && this.sitsOutPause);
    return !isAwaited && !this.trees.hasOutcomes && !mustReplay;
  }

  get dueAt(): number {
    const mayGainRoom = this.trees.limit.wantsReview || this.owesRoom;
    if (this.gate & Gate.closed) return mayGainRoom && this.isOpening ? 0 : Infinity;
    if (this.trees.hasOutcomes || mayGainRoom) return 0;
    const replayAt = this.replays !== null && this.mayReplay ? this.replays.dueAt : Infinity;
    return Math.min(this.mayPull ? this.backoff.dueAt : Infinity, replayAt, this.trees.sweepAt);
  }

  upkeep(now: number): void {
    this.trees.sampler.review(now);
    if (now >= this.trees.sweepAt) this.trees.sweep(now);
  }

  protected work(limit: number): number {
    if (this.gate & Gate.closed) {
      // Its `open` may emit, and await `ready`.
      if (this.isOpening) this.reviewRoom();
      return 0;
    }
    const { trees, replays, runtime } = this;
    let done = this.outcomes.deliver(limit);
    if (done > 0) this.backoff.reset();
    trees.limit.review(runtime.now);
    for (; done < limit && replays !== null && this.mayReplay && replays.dueAt <= runtime.now; done++)
      replays.emitNext();
    if (this.backoff.dueAt <= runtime.now) done += this.pull(limit - done);
    this.reviewRoom();
    return done;
  }

  override routeNamed(stream: string): Route {
    return super.routeNamed(stream) ?? this.deadLetterRoute;
  }

  callOf(id: unknown): Call | null {
    return this.port === null ? null : this.port.callOf(id);
  }

  /** Resolves when the spout's `activate` or `deactivate` is over. */
  async setActive(wanted: boolean): Promise<void> {
    // An input pauses by itself, and must still be asked for what it has accepted when the run stops.
    const isActive = wanted || this.port !== null;
    if (isActive === this.isActive || this.gate & Gate.closed) return;
    const method = isActive ? 'activate' : 'deactivate';
    this.isActive = isActive;
    this.isSwitching = true;
    try {
      await this.asRunning(() => this.spout[method]?.());
    } catch (error) {
      this.end(method, error);
    }
    this.isSwitching = false;
    this.backoff.reset();
    this.runtime.wake();
  }

  /** No more tuples will come. If `failedIn` is not null, that is because of `error`. */
  end(failedIn: string | null, error?: unknown): void {
    if (this.aborter.signal.aborted) return;
    const isNews = !this.hasEnded;
    this.hasEnded = true;
    if (failedIn !== null) {
      const { message } = this.errorIn(failedIn, error);
      this.probation.afterwards(() => this.runtime.report({ type: 'broken', message, cause: error }));
    } else if (isNews && !this.probation.isOn) this.reportEnd();
  }

  /** If it has ended. One that did so on probation may have left that to the task that took its place. */
  reportEnd(): void {
    if (this.hasEnded) this.runtime.report({ type: 'ended', task: this.id });
  }

  /** Takes what `ack` or `fail` returned. */
  watch(method: 'ack' | 'fail', result: unknown): void {
    if (!isThenable(result)) return;
    this.inFlight++;
    Promise.resolve(result)
      .catch((error) => this.end(method, error))
      .then(() => {
        this.inFlight--;
        this.backoff.reset();
        this.runtime.wake();
      });
  }

  protected async create(restored: unknown): Promise<void> {
    this.spout = checkSpoutTask(this.node, await this.callOpen(spoutContext(this, restored), this.out));
    this.trees.keepsAcks = this.spout.ack !== undefined;
  }

  protected dispose(): unknown {
    if (!this.hasLeft) this.outcomes.abandon();
    return this.spout.close?.();
  }

  private get mayReplay(): boolean {
    return (this.gate & (Gate.full | Gate.closed)) === 0 && this.trees.limit.hasRoomToFlow;
  }

  private get mayPull(): boolean {
    const isWilling =
      this.isActive && !this.isSwitching && !this.hasEnded && !this.isPulling && this.spout.nextTuple !== undefined;
    return isWilling && this.gate === 0 && this.trees.limit.hasRoom;
  }

  private reviewRoom(): void {
    this.trees.limit.review(this.runtime.now);
    this.announceRoom();
  }

  private pull(limit: number): number {
    if (!this.mayPull) return 0;
    const { cells, trees, spout, out, backoff } = this;
    const emittedAt = this.at + TaskCell.emitted;
    let done = 0;
    let doneAtReset = 0;
    try {
      // Of all that `mayPull` asks, only these can change meanwhile.
      while (done < limit && this.gate === 0 && !this.hasEnded && !this.isPulling && trees.limit.hasRoom) {
        const emitted = cells[emittedAt];
        const result = spout.nextTuple?.(out);
        if (isThenable(result)) this.awaitPull(result, emitted);
        else if (cells[emittedAt] === emitted) {
          if (done > doneAtReset) backoff.reset();
          doneAtReset = done;
          backoff.cameEmpty(this.runtime.now, this.runtime.now, emitted);
          // At once: by the next cycle a steady source would have another tuple, and the thread would never rest.
          if (backoff.deservesAnotherTry && !this.pace.isSlow) continue;
          return done;
        }
        done++;
        // The spout hears of what is over before it is asked for more, so that its own count of pending tuples is right.
        if (trees.hasOutcomes && this.outcomes.deliver(limit) === limit && trees.hasOutcomes) return limit;
      }
    } catch (error) {
      this.end('nextTuple', error);
    }
    if (done > doneAtReset && !this.isPulling) backoff.reset();
    return done;
  }

  private awaitPull(result: PromiseLike<unknown>, emittedBefore: number): void {
    const { runtime } = this;
    const startedAt = runtime.now;
    this.isPulling = true;
    Promise.resolve(result).then(
      () => {
        this.isPulling = false;
        if (this.cells[this.at + TaskCell.emitted] > emittedBefore) this.backoff.reset();
        else this.backoff.cameEmpty(startedAt, runtime.clock.now(), emittedBefore);
        runtime.resume(this);
      },
      // A stop does not wait for this promise, so its emit may well have thrown STOPPED.
      (error) => (this.gate & Gate.sealed ? undefined : this.end('nextTuple', error)),
    );
  }
}
