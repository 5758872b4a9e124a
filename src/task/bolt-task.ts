import { isThenable } from '../base/promises.js';
import { Queue } from '../base/queue.js';
import type { Key } from '../codec/fields.js';
import { checkBoltTask } from '../topology/check-task.js';
import type { BoltNode } from '../topology/graph.js';
import { BatchIntake, type ExecuteBatch } from './batch-intake.js';
import type { BoltOut, TickOut } from './bolt-out.js';
import { BoltPhases } from './bolt-phases.js';
import { boltContext } from './context.js';
import { Gate } from './gate.js';
import type { Inlet, Intake } from './intake.js';
import { KeySampler } from './key-sampler.js';
import { KeyedIntake } from './keyed-intake.js';
import { OpenInputs } from './open-inputs.js';
import type { BoltCode } from './route.js';
import { StateTable } from './state-table.js';
import { Task } from './task.js';

/** What the user's `open` returned. */
interface UserBolt {
  execute?(tuple: unknown, out: BoltOut): unknown;
  executeBatch?: ExecuteBatch;
  tick?(out: TickOut, dueMs: number): unknown;
  finish?(out: TickOut): unknown;
  close?(): unknown;
}

/** Hears how a call to the user's code ended. Users can throw `undefined`, hence the flag. */
type Ending = (threw: boolean, error?: unknown) => void;

const NO_CALLS = Gate.running | Gate.full | Gate.exclusive | Gate.closed;

/** Decides when one task of a bolt runs. The call to `execute` itself is generated: see `routing/bolt-code.ts`. */
export class BoltTask extends Task<BoltNode> {
  /** Routing sets it before the task opens. */
  code!: BoltCode;
  bolt: UserBolt = {};
  intake: Intake | null = null;
  /** Takes the next tuple in place of `execute`: the intake, or for a moment `keys`. */
  detour: Pick<Intake, 'accept'> | null = null;
  readonly keys = this.node.inputs.some(({ grouping }) => 'fields' in grouping) ? new KeySampler(this) : null;
  /** Promises of the user's code that have not settled. */
  inFlight = 0;
  /** Promises given to `context.waitUntil` that have not settled. */
  backgroundWork = 0;
  /** Null until the bolt has asked for it. */
  state: StateTable<unknown, unknown> | null = null;
  readonly inputs = new OpenInputs(this);
  readonly phases = new BoltPhases(this);
  /** Those that are not empty. They take turns. */
  private readonly inlets: Inlet[] = [];
  private nextInlet = 0;
  private willResume = false;
  private readonly exclusiveCalls = new Queue<{ action: () => unknown; ending: Ending }>();

  get hasFreeCall(): boolean {
    return this.inFlight < this.node.concurrency;
  }

  get mayCall(): boolean {
    return (this.gate & NO_CALLS) === 0 && this.hasFreeCall;
  }

  get isQuiet(): boolean {
    if (this.intake?.outlastsPause) return this.inlets.length === 0 && !this.inputs.hasFresh;
    const isWaiting = this.inlets.length > 0 || this.exclusiveCalls.length > 0 || this.intake?.isEmpty === false;
    return !isWaiting && this.inFlight + this.backgroundWork === 0 && !this.inputs.hasFresh;
  }

  get dueAt(): number {
    const { gate, inlets, intake } = this;
    if (gate & Gate.closed) return Infinity;
    if (this.inputs.hasFresh || (this.exclusiveCalls.length > 0 && this.inFlight === 0)) return 0;
    for (let i = 0; i < inlets.length; i++) if ((gate & inlets[i].stopBits) === 0) return 0;
    return Math.min(this.phases.dueAt, intake !== null && this.mayCall ? intake.dueAt : Infinity);
  }

  /** An empty inlet has got a tuple. */
  activate(inlet: Inlet): void {
    if (!this.inlets.includes(inlet)) this.inlets.push(inlet);
    this.runtime.wake();
  }

  findInlet<T extends Inlet>(isIt: (inlet: Inlet) => inlet is T): T | undefined {
    return this.inlets.find(isIt);
  }

  useState(): StateTable<unknown, unknown> {
    this.state ??= new StateTable();
    return this.state;
  }

  upkeep(now: number): void {
    if (this.inputs.hasFresh) this.inputs.announce();
    this.phases.upkeep(now);
  }

  protected work(limit: number): number {
    if (this.gate & (Gate.exclusive | Gate.closed)) return this.callExclusively();
    return this.intake === null ? this.feed(limit) : this.intake.work(limit);
  }

  /** Takes up to `limit` of the tuples that have queued. */
  feed(limit: number): number {
    const { inlets } = this;
    let done = 0;
    for (let turns = inlets.length; turns > 0 && done < limit; turns--) {
      if (this.nextInlet >= inlets.length) this.nextInlet = 0;
      const inlet = inlets[this.nextInlet];
      if ((this.gate & inlet.stopBits) === 0) done += inlet.feed(limit - done);
      else if (this.gate & ~(Gate.entryShut | Gate.queued | Gate.catchingUp | Gate.diverted)) break;
      if (inlet.isEmpty) inlets.splice(this.nextInlet, 1);
      else this.nextInlet++;
    }
    return done;
  }

  /** Generated code comes here if `execute` returned a promise, or did anything with its input. */
  afterExecute(input: BoltOut, result: unknown, key: Key | undefined): void {
    if (!isThenable(result)) {
      this.inputs.returned(input);
      return;
    }
    this.inputs.keep(input);
    this.beginWaiting();
    Promise.resolve(result).then(
      () => {
        this.inputs.returned(input);
        this.endWaiting(key);
      },
      (error) => {
        this.inputs.fail(input, error);
        this.endWaiting(key);
      },
    );
  }

  /** Makes any call but `execute`. */
  call(action: () => unknown, ending: Ending): void {
    let result: unknown;
    this.gate |= Gate.running;
    try {
      result = this.asRunning(action);
    } catch (error) {
      ending(true, error);
      return;
    } finally {
      this.gate &= ~Gate.running;
      this.reviewSaturation();
    }
    if (!isThenable(result)) {
      ending(false);
      return;
    }
    this.beginWaiting();
    Promise.resolve(result)
      .then(
        () => ending(false),
        (error) => ending(true, error),
      )
      .then(() => this.endWaiting(undefined));
  }

  /** Makes a call once those in flight are over. No other starts until it is over too. */
  exclusively(action: () => unknown, ending: Ending): void {
    this.exclusiveCalls.push({ action, ending });
    this.gate |= Gate.exclusive;
    this.runtime.wake();
  }

  reviewSaturation(): void {
    const isSaturated = this.intake === null ? !this.hasFreeCall : this.intake.isSaturated;
    this.gate = isSaturated ? this.gate | Gate.saturated : this.gate & ~Gate.saturated;
  }

  protected async create(): Promise<void> {
    const { node } = this;
    const bolt: UserBolt = checkBoltTask(node, await this.callOpen(boltContext(this), this.phases.out));
    const keepsKeysInOrder = node.concurrency > 1 && node.inputs.some((edge) => edge.grouping.kind === 'fields');
    if (bolt.executeBatch) this.intake = new BatchIntake(this, bolt.executeBatch.bind(bolt), keepsKeysInOrder);
    else if (keepsKeysInOrder) this.intake = new KeyedIntake(this);
    this.detour = this.intake;
    if (bolt.tick) this.phases.startTicking(node.tickMs as number);
    this.bolt = bolt;
  }

  protected dispose(): unknown {
    return this.bolt.close?.();
  }

  private callExclusively(): number {
    if (this.inFlight > 0 || this.gate & Gate.closed) return 0;
    const { action, ending } = this.exclusiveCalls.peek();
    this.call(action, (threw, error) => {
      this.exclusiveCalls.shift();
      if (this.exclusiveCalls.length === 0) this.gate &= ~Gate.exclusive;
      ending(threw, error);
    });
    return 1;
  }

  private beginWaiting(): void {
    this.inFlight++;
    this.reviewSaturation();
  }

  private endWaiting(key: Key | undefined): void {
    this.inFlight--;
    if (key !== undefined) this.intake?.ended?.(key);
    this.reviewSaturation();
    if (this.inFlight === 0) this.resume();
    else if (!this.willResume) {
      // Promises often settle together, and their places are then filled in one go.
      this.willResume = true;
      void Promise.resolve().then(this.resume);
    }
  }

  private readonly resume = (): void => {
    this.willResume = false;
    if (this.inlets.length > 0 || this.intake?.isEmpty === false) this.runtime.resume(this);
    else this.runtime.wake();
  };
}
