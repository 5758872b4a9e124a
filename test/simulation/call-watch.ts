import type { BoltNode } from '../../src/topology/graph.js';
import { type Actor, padOf } from './actor.js';
import type { BoltActor } from './bolt-actor.js';
import type { Ledger, Tree } from './ledger.js';

export interface Input {
  readonly tuple: { uid: number; key: number; hops: number; pad: Buffer };
  readonly out;
  readonly trees: readonly Tree[];
  /** Null unless it came by a `fieldsGrouping`. */
  readonly key: number | null;
  readonly isFromCycle: boolean;
  readonly isBroadcast: boolean;
  /** The same for the input that a rebalance gives another task in its place. */
  readonly givenKey: string;
}

/** Checks what a bolt task is called with, and when. A method that starts a call returns the way to end it. */
export class CallWatch {
  phase: 'running' | 'finishing' | 'finished' = 'running';
  /** Each with the epoch in which it last came. */
  readonly keys = new Map<number, number>();
  private readonly node: BoltNode;
  private executing = 0;
  private isExclusive = false;
  private lastDueMs = 0;
  private readonly busyKeys = new Set<number | null>();
  /** By sender, and then by key where only keys are kept in order. */
  private readonly lastUids = new Map<Actor, Map<number | null, number>>();

  constructor(
    private readonly actor: Actor,
    private readonly ledger: Ledger,
  ) {
    this.node = actor.node as BoltNode;
  }

  receive(tuple, out): Input {
    const { uid, pad } = tuple;
    const { sender, bytes, root, isPutOff } = this.ledger.emissions[uid];
    const { source, share } = out;
    const edge = this.node.inputs.find(
      ({ stream }) => stream.component.id === source.component && stream.name === source.stream,
    );
    const key = edge?.grouping.kind === 'fields' ? tuple.key : null;
    const replay = root !== null && share.isReplay ? share.generation : null;
    const givenKey = `${uid} in ${this.node.id}, of tree ${share.generation}`;
    const given = this.ledger.given.get(givenKey)?.pop();
    const isFromSender = source.task === sender.id || isPutOff;
    this.check(isFromSender && pad.equals(padOf(uid, bytes)), `got tuple ${uid} changed`);
    if (given) this.ledger.note('redelivery');
    // What several tasks held is in order only by key, and so is what several tasks had put off.
    if (replay === null && ((!given && !isPutOff) || key !== null))
      this.checkOrder(sender, uid, key, !!given || isPutOff);
    if (key !== null) this.checkOwner(key);
    if (edge?.inCycle) this.ledger.note('cycle');
    return {
      tuple,
      out,
      key,
      givenKey,
      isBroadcast: edge?.grouping.kind === 'all',
      trees: given ?? this.ledger.receive(this.actor, uid, replay),
      isFromCycle: edge?.inCycle === true,
    };
  }

  execute(inputs: readonly Input[]): () => void {
    const { node, busyKeys } = this;
    const keys = inputs.map(({ key }) => key).filter((key) => key !== null);
    const isFromCycle = inputs.every((input) => input.isFromCycle);
    this.check(this.actor.closes === 0, 'executed after close');
    this.check(!this.isExclusive, 'executed during tick or finish');
    this.check(this.phase === 'running' || isFromCycle, 'executed after finish');
    this.check(++this.executing <= node.concurrency, `had ${this.executing} calls in flight`);
    this.check(inputs.length > 0 && inputs.length <= node.batch.maxSize, `got a batch of ${inputs.length}`);
    this.check(!keys.some((key) => busyKeys.has(key)), 'had one key in two calls at once');
    // A cycle's own edges keep moving, and so does what was let in before it shut.
    const mayCongest = isFromCycle || this.actor.gathersBytes > 0;
    this.ledger.checkBacklog(this.actor, (receiver) => mayCongest && receiver.node.stage === node.stage);
    for (const key of keys) busyKeys.add(key);
    return () => {
      this.executing--;
      for (const key of keys) busyKeys.delete(key);
    };
  }

  tick(dueMs: number): () => void {
    this.check(this.phase === 'running', 'ticked after finish');
    this.check(dueMs % (this.node.tickMs as number) === 0, `ticked for ${dueMs}`);
    this.check(dueMs >= this.lastDueMs, `ticked for ${dueMs} after ${this.lastDueMs}`);
    this.lastDueMs = dueMs;
    return this.exclusively('tick');
  }

  finish(): () => void {
    this.check(this.phase === 'running', 'finished twice');
    for (const { name, node, watch, spec } of this.liveBolts()) {
      const isUpstream = node.downstream.has(this.node) && node.stage !== this.node.stage;
      if (isUpstream && spec.finishes) this.check(watch.phase === 'finished', `finished before ${name}`);
    }
    this.phase = 'finishing';
    const end = this.exclusively('finish');
    return () => {
      end();
      this.phase = 'finished';
    };
  }

  private exclusively(method: string): () => void {
    this.ledger.note(method);
    this.check(this.executing === 0 && !this.isExclusive, `had ${method} called during another call`);
    this.isExclusive = true;
    return () => {
      this.isExclusive = false;
    };
  }

  /** With `concurrency`, a tuple may pass one that waits for its key. */
  private checkOrder(sender: Actor, uid: number, key: number | null, isByKey: boolean): void {
    const { concurrency, inputs } = this.node;
    const line = isByKey || (concurrency > 1 && inputs.some((edge) => edge.grouping.kind === 'fields')) ? key : null;
    const lastUids = this.lastUids.get(sender) ?? new Map();
    this.check(!(lastUids.get(line) > uid), `got tuple ${uid} from ${sender.name} after ${lastUids.get(line)}`);
    this.check(key === null || !(lastUids.get(key) > uid), `got tuple ${uid} after ${lastUids.get(key)}, of its key`);
    this.lastUids.set(sender, lastUids.set(line, uid).set(key ?? line, uid));
  }

  private checkOwner(key: number): void {
    const { epoch } = this.ledger.world.run.plan;
    if (this.keys.get(key) === epoch) return;
    const rival = this.liveBolts().find(({ node, watch }) => node === this.node && watch.keys.get(key) === epoch);
    this.check(rival === undefined, `got the key ${key}, which ${rival?.name} has`);
    this.keys.set(key, epoch);
  }

  private liveBolts(): BoltActor[] {
    return this.ledger.actors.filter(
      (actor) => 'watch' in actor && !actor.thread.isDead && actor.isInPlan,
    ) as BoltActor[];
  }

  private check(holds: boolean, violation: string): void {
    this.actor.check(holds, violation);
  }
}
