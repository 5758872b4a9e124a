import type { ComponentNode } from '../../src/topology/graph.js';
import { isKept } from '../../src/topology/plan.js';
import type { Dice } from './dice.js';
import type { Ledger, Root, Tree } from './ledger.js';
import { isPutOff } from './rebalances.js';
import type { Scenario } from './scenario.js';
import type { Thread } from './thread.js';

export const FIELDS = { uid: 'int32', key: 'int32', hops: 'int32', pad: 'bytes' } as const;

/** Each tuple's padding is cut from here, at a place that depends on its number. */
const PADDING = Buffer.from(Array.from({ length: 100_256 }, (_, index) => index % 251));

export const padOf = (uid: number, bytes: number) => PADDING.subarray(uid % 251).subarray(0, bytes);

/** One life of one task of a scenario. */
export abstract class Actor {
  readonly id: number;
  readonly name: string;
  readonly node: ComponentNode;
  readonly thread: Thread;
  /** By task id: the bytes that it has sent there, and which have not been executed. */
  readonly backlog = new Map<number, number>();
  /** What it may take in beyond its queues, before it executes any. */
  gathersBytes = 0;
  closes = 0;
  private wasInPlan = false;
  protected readonly dice: Dice;

  constructor(
    protected readonly scenario: Scenario,
    protected readonly ledger: Ledger,
    protected readonly context,
    private readonly out,
  ) {
    const { world } = ledger;
    this.id = context.taskId;
    this.name = `${context.component} (task ${this.id})`;
    this.node = world.run.graph.components.find(({ id }) => id === context.component) as ComponentNode;
    this.thread = world.commanded;
    this.dice = world.dice.split();
    ledger.actors.push(this);
  }

  /** It is no task that a rebalance has replaced, or has opened and not yet taken on. */
  get isInPlan(): boolean {
    return this.closes === 0 ? isKept(this.ledger.world.run.plan, this.out.task.plan) : this.wasInPlan;
  }

  addBacklog(target: number, bytes: number): void {
    this.backlog.set(target, (this.backlog.get(target) ?? 0) + bytes);
  }

  /** After a run that ended well. */
  audit(): void {
    this.check(this.closes === 1, `was closed ${this.closes} times`);
  }

  check(holds: boolean, violation: string): void {
    this.ledger.check(holds, () => `${this.name} ${violation}`);
  }

  protected close(): void {
    this.wasInPlan = this.isInPlan && this.ledger.world.coordinator.isClosing;
    this.closes++;
  }

  pause(): Promise<void> {
    return this.dice.chance(0.3) ? Promise.resolve() : this.thread.sleep(this.dice.duration(1, 30));
  }

  /** Emits on one of its streams. `trackingOf` gives the last argument. Returns the error if the engine refuses. */
  protected emit(out, hops: number, trees: readonly Tree[], root: Root | null, trackingOf) {
    const { dice, scenario, node } = this;
    const subscribed = node.streams.filter((stream) => stream.edges.length > 0);
    const { name, edges } = dice.pick(subscribed.length > 0 ? subscribed : node.streams);
    const emitter = name === 'default' ? out : out.to(name);
    const bytes = dice.pick(scenario.padBytes);
    const send = (uid: number) => {
      const tuple = { uid, key: dice.between(1, scenario.keys), hops, pad: padOf(uid, bytes) };
      if (edges[0]?.grouping.kind !== 'direct') return emitter.emit(tuple, trackingOf(uid));
      const target = dice.pick(this.context.tasksOf(dice.pick(edges).to.id));
      emitter.emitDirect(target, tuple, trackingOf(uid));
      return isPutOff(out) ? [] : [target];
    };
    try {
      this.ledger.emit(this, bytes, trees, root, send, isPutOff(out));
    } catch (error) {
      this.check(error.code === 'STOPPED', `could not emit: ${error.stack}`);
      return error;
    }
    if (out.full) this.ledger.note('full');
  }
}
