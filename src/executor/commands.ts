import type { Fault } from '../ack/fault.js';
import type { Settings } from '../base/settings.js';
import type { LinkEnd } from '../link/ring-link.js';
import type { Anchoring, SpoutParcel } from '../task/spout-parcel.js';
import type { Plan } from '../topology/plan.js';
import type { Parcel } from './parcels.js';

/** The stages in which some task has each method. Only `open` can tell. */
export interface Abilities {
  readonly tick: readonly number[];
  readonly finish: readonly number[];
}

/** How far the end of the run has got. */
export interface Settling {
  /** The stages before this one must have settled the inputs that they hold. */
  readonly heldBefore: number;
  readonly sealsSpouts: boolean;
  /** A `finish` has run, or is about to. From then on, the stages before `sealsBefore` may emit no more. */
  readonly hasFinished: boolean;
  readonly sealsBefore: number;
}

/** Counts that stand still when nothing is happening. */
export interface Tally {
  readonly sent: number;
  readonly received: number;
  readonly spoutEmits: number;
}

/** What differs in the run that a rebalance leads to. `memory` is that of this process's board for it. */
export interface Epoch {
  readonly plan: Plan;
  readonly settings: Settings;
  readonly memory: SharedArrayBuffer;
}

/** What stands in the way of a rebalance, and may yet be settled. */
export interface Holds {
  /** Inputs that would leave a bolt and are not in its state, and tuples and calls that keep a spout from moving. */
  readonly count: number;
  /** The components of those spouts. */
  readonly spouts: readonly number[];
}

export interface Unseating {
  readonly parcels: readonly SpoutParcel[];
  readonly anchors: readonly Anchoring[];
}

/** What an executor's open tasks have shown of themselves, by the indexes of their components. */
export interface Survey {
  /** They use `state`, or have `handOver`. */
  readonly handOver: readonly number[];
  /** A task of the first has asked, as it opened, how many the second has. */
  readonly countsKnown: readonly (readonly [number, number])[];
}

type Checkpoints = ReadonlyMap<number, unknown>;

/** The steps of a rebalance after `prepare`, in their order. Every executor is through one before any gets the next. */
export interface Steps {
  /** Stops the spouts, and the ticks. */
  pause(): Promise<void>;
  holds(): Promise<Holds>;
  /** An early tick for the bolts that are replaced or give up keys, or hold tuples of these spouts. */
  tickEarly(stage: number, spouts: readonly number[]): Promise<void>;
  /** From now on, whatever is emitted or settled waits on its executor. */
  freeze(): Promise<void>;
  /** Throws if a bolt has something that cannot move. */
  inspect(): Promise<void>;
  /** Closes the spouts that move, unless something anchors one of them. */
  unseat(): Promise<Unseating>;
  seat(parcels: readonly SpoutParcel[], checkpoints: Checkpoints): Promise<void>;
  /** There is no way back from here. Packs what goes elsewhere, and closes the bolts that are replaced. */
  leave(): Promise<Parcel[]>;
  /** Takes up the new plan, and goes on. */
  enter(parcels: readonly Parcel[]): Promise<void>;

  // Or, in place of `leave`:
  /** Undoes `seat`. A spout for which it gives no parcel goes on from the one that `seat` was given. */
  recall(): Promise<SpoutParcel[]>;
  /** Undoes `unseat`. `loss` fails their trees. */
  reseat(parcels: readonly SpoutParcel[], checkpoints: Checkpoints, loss: Fault | null): Promise<void>;
  /** Goes on at once by the old plan, and resolves when the new tasks have closed. */
  cancel(): Promise<void>;
}

/** What the coordinator can ask of an executor, wherever that runs. Arguments and results are plain data. */
export interface Commands<End = LinkEnd> {
  /** `restored` has the checkpoints of the spout tasks that are being replaced. */
  open(restored: Checkpoints): Promise<Abilities>;
  setActive(isActive: boolean): Promise<void>;
  /** Answers when the executor has nothing queued or running. It replaces an earlier question, which gets no answer. */
  settle(settling: Settling): Promise<Tally>;
  tick(stage: number, onlyWithNews: boolean): Promise<void>;
  finish(stage: number): Promise<void>;
  /** Executor `other` has died, or the link to it has. Drops what was on its way there, and takes a new link. */
  relink(other: number, end: End): Promise<void>;
  /** Once those concerned have relinked: fails the trees that could have reached any of these components. */
  failLost(components: readonly number[], fault: Fault): Promise<void>;
  survey(): Promise<Survey>;
  /** Begins a rebalance, while the flow goes on: takes links to the new executors, and opens the new bolts. */
  prepare(epoch: Epoch, ends: ReadonlyMap<number, End>): Promise<Abilities>;
  change<Step extends keyof Steps>(step: Step, ...args: Parameters<Steps[Step]>): ReturnType<Steps[Step]>;
  close(): Promise<void>;
}
