import type { Fault } from '../ack/fault.js';
import type { LinkEnd } from '../link/ring-link.js';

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

/** What the coordinator can ask of an executor, wherever that runs. Arguments and results are plain data. */
export interface Commands<End = LinkEnd> {
  /** `restored` has the checkpoints of the spout tasks that are being replaced. */
  open(restored: ReadonlyMap<number, unknown>): Promise<Abilities>;
  setActive(isActive: boolean): Promise<void>;
  /** Answers when the executor has nothing queued or running. It replaces an earlier question, which gets no answer. */
  settle(settling: Settling): Promise<Tally>;
  tick(stage: number, onlyWithNews: boolean): Promise<void>;
  finish(stage: number): Promise<void>;
  /** Executor `other` has died, or the link to it has. Drops what was on its way there, and takes a new link. */
  relink(other: number, end: End): Promise<void>;
  /** Once those concerned have relinked: fails the trees that could have reached any of these executors. */
  failLost(lost: readonly number[], fault: Fault): Promise<void>;
  close(): Promise<void>;
}
