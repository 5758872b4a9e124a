// What the components of a simulation did with each tuple, kept apart from the engine so that it can judge it.

import { LARGEST_WINDOW_BYTES } from '../../src/flow/credit-window.js';
import type { Actor } from './actor.js';
import type { Input } from './call-watch.js';
import { fanOut } from './rebalances.js';
import type { World } from './world.js';

/** One play of a tracked emit. With `retry` there can be several. */
export interface Tree {
  /** Deliveries that are not settled yet. */
  open: number;
  hasFailed: boolean;
}

/** A spout's tracked emit. */
export interface Root {
  /** The task that is to hear of it. */
  spout: Actor;
  readonly atMs: number;
  /** By the engine's number for the play, since a replay looks the same in every other way. The first has none. */
  readonly trees: Map<number | null, Tree>;
  hasReturned: boolean;
  isBuried: boolean;
  outcome: string | null;
}

export interface Emission {
  readonly uid: number;
  readonly sender: Actor;
  readonly bytes: number;
  readonly trees: readonly Tree[];
  readonly root: Root | null;
  /** As `emit` returned them. */
  targets: readonly number[];
  /** A rebalance made it wait, so `emit` gave no targets. */
  readonly isPutOff: boolean;
  /** To how many tasks it set out, the first time and the latest. */
  fanOuts: number[];
  /** The tasks that got it, not counting replays. */
  readonly receivers: number[];
}

/** A full window, and room for the frames past it and for what the receiver has gathered. */
const MOST_BACKLOG_BYTES = LARGEST_WINDOW_BYTES + 500_000;

export class Ledger {
  readonly emissions: Emission[] = [];
  readonly actors: Actor[] = [];
  readonly violations: string[] = [];
  /** How often each thing has happened, so that a test can tell that the simulation still reaches it. */
  readonly seen = new Map<string, number>();
  mayHaveLost = false;

  opensUntilFailure = 0;
  /** Spouts that are pulled do not end meanwhile, since the end of input refuses a rebalance. */
  keepsInputOpen = false;
  /** The trees of the inputs that replaced tasks held, by `givenKey`. */
  readonly given = new Map<string, (readonly Tree[])[]>();
  /** What each entry of `state` must have counted, by component and key. */
  readonly counts = new Map<string, number>();
  /** The inputs that are held in `state`, where only their numbers can be. */
  readonly inputs: Input[] = [];
  /** Of spout tasks, each with a position that it has emitted. */
  readonly positions = new Set<string>();

  constructor(readonly world: World) {
    world.onEmit = (stream, tuple) => stream.name === 'deadLetters' || this.setOut(stream, tuple.uid);
  }

  note(what: string): void {
    this.seen.set(what, (this.seen.get(what) ?? 0) + 1);
  }

  /** It does not throw, since the engine would take that for the failure of a tuple. */
  check(holds: boolean, violation: () => string): void {
    if (!holds) this.violations.push(`At ${this.world.clock.now().toFixed(3)} ms, ${violation()}`);
  }

  /** `send` gets the tuple's number, and returns its targets. They may well have settled it by then. */
  emit(sender: Actor, bytes: number, trees: readonly Tree[], root: Root | null, send, isPutOff: boolean): void {
    const uid = this.emissions.length;
    const emission = { uid, sender, bytes, trees, root, targets: [], receivers: [], isPutOff, fanOuts: [] };
    if (isPutOff) this.note('put off');
    this.emissions.push(emission);
    this.world.noteProgress();
    for (const tree of trees) tree.open++;
    try {
      emission.targets = send(emission.uid);
    } catch (error) {
      emission.isPutOff = false;
      for (const tree of trees) tree.open--;
      throw error;
    }
    this.check(isPutOff || emission.targets.length === emission.fanOuts[0], () => `tuple ${uid} had the wrong targets`);
    for (const target of emission.targets) sender.addBacklog(target, bytes);
  }

  private setOut(stream, uid: number): void {
    const emission = this.emissions[uid];
    const count = fanOut(this.world.run, stream, uid);
    if (emission.fanOuts.length === 0) for (const tree of emission.trees) tree.open += count - 1;
    emission.fanOuts = [emission.fanOuts[0] ?? count, count];
  }

  /** Returns the trees that the input belongs to. */
  receive(receiver: Actor, uid: number, replay: number | null): readonly Tree[] {
    const { sender, bytes, trees, root, fanOuts, receivers } = this.emissions[uid];
    this.world.noteProgress();
    if (root === null || replay === null) {
      receivers.push(receiver.id);
      sender.addBacklog(receiver.id, -bytes);
      return trees;
    }
    this.note('replay');
    if (!root.trees.has(replay)) root.trees.set(replay, { open: fanOuts[1], hasFailed: false });
    return [root.trees.get(replay) as Tree];
  }

  settle(trees: readonly Tree[], hasFailed: boolean): void {
    this.world.noteProgress();
    for (const tree of trees) {
      tree.open--;
      tree.hasFailed ||= hasFailed;
    }
  }

  conclude(uid: number, outcome: string): void {
    const root = this.emissions[uid].root as Root;
    const trees = [...root.trees.values()];
    const verify = (holds: boolean, why: string) =>
      this.check(holds, () => `${root.spout.name} got "${outcome}" for tuple ${uid}, ${why}`);
    this.note(outcome);
    this.world.noteProgress();
    verify(root.outcome === null, `after "${root.outcome}"`);
    verify(root.hasReturned, 'before its emit had returned');
    root.outcome = outcome;
    if (outcome === 'ack') {
      const isComplete = root.isBuried || trees.some((tree) => tree.open === 0 && !tree.hasFailed);
      verify(isComplete, `whose tree is not complete: ${JSON.stringify(trees)}`);
    } else if (outcome === 'error') {
      const hasFailed = trees.some((tree) => tree.hasFailed);
      verify(hasFailed, 'which no bolt failed');
    } else if (outcome === 'timeout') {
      verify(root.spout.thread.now() - root.atMs >= this.world.run.settings.messageTimeoutMs, 'too early');
    } else if (outcome === 'lost') verify(this.mayHaveLost, 'but nothing has died or broken');
  }

  /** Queues are bounded if no task takes input while much of its output waits. `isExempt` takes a receiver. */
  checkBacklog(sender: Actor, isExempt: (receiver: Actor) => boolean): void {
    // What a broken link has lost would count for ever.
    if (this.seen.has('linkBreak')) return;
    for (const [target, bytes] of sender.backlog) {
      if (bytes <= MOST_BACKLOG_BYTES) continue;
      const lives = this.actors.filter(({ id }) => id === target);
      // What was sent to a dead task never arrives.
      if (lives.length === 0 || lives.some((receiver) => receiver.thread.isDead || isExempt(receiver))) continue;
      const isBounded = bytes <= MOST_BACKLOG_BYTES + lives[0].gathersBytes;
      this.check(isBounded, () => `${sender.name} took input while ${bytes} of its bytes waited for task ${target}`);
    }
  }

  /** Once the run is over. `isClean` says that `done` resolved. */
  audit(isClean: boolean): void {
    const isWhole = isClean && !this.mayHaveLost;
    for (const { uid, sender, root, targets, receivers, isPutOff, fanOuts } of this.emissions) {
      const expected = isPutOff ? Array.from({ length: fanOuts[0] ?? 1 }, (_, at) => receivers[at]) : [...targets];
      const isExpected = receivers.every((id) => expected.includes(id) && expected.splice(expected.indexOf(id), 1));
      this.check(
        isExpected && (!isWhole || expected.length === 0),
        () => `tuple ${uid} from ${sender.name} was sent to [${targets}], and reached [${receivers}]`,
      );
      if (!root?.hasReturned || root.spout.closes === 0 || (root.spout.hasHandedOver && !isWhole)) continue;
      const isSettled = root.outcome !== null && !(isClean && root.outcome === 'abandoned');
      this.check(isSettled, () => `tuple ${uid} from ${sender.name} ended with the outcome ${root.outcome}`);
    }
    if (!isClean) return;
    for (const actor of this.actors) if (!actor.thread.wasKilled) actor.audit();
    for (const [key, left] of this.given)
      this.check(!isWhole || left.length === 0, () => `the held input ${key} was lost`);
  }
}
