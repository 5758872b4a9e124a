// Which tasks a rebalance may replace, and the words for when it may not.

import { invalidOption } from '../base/option-rules.js';
import type { Settings } from '../base/settings.js';
import type { BoltNode, ComponentNode, Graph } from './graph.js';
import { Layout } from './layout.js';
import { isKept, type Plan, type TaskPlan } from './plan.js';
import { nameOf } from './refusal.js';
import { taskLabel } from './task-label.js';

/** What only a running topology can tell. Components go by their indexes, and tasks by their ids. */
export interface Traits {
  /** The components whose tasks can pass on what they know: by `state`, or a spout's `handOver`. */
  readonly handOver: ReadonlySet<number>;
  /** The first has asked, as it opened, how many tasks the second has. */
  readonly countsKnown: readonly (readonly [number, number])[];
  /** The spout tasks that cannot move just now, each with the error that says why. */
  readonly anchored: ReadonlyMap<number, unknown>;
  hasCheckpoint(task: number): boolean;
}

export class Mobility {
  constructor(
    private readonly graph: Graph,
    private readonly plan: Plan,
    private readonly traits: Traits,
  ) {}

  mayMove(task: TaskPlan): boolean {
    return this.isReplaceable(this.graph.components[task.component]) && !this.traits.anchored.has(task.id);
  }

  /** False for one that moves only if its thread ends. */
  movesFreely(task: TaskPlan): boolean {
    return this.mayMove(task) && !this.hasNoPosition(task);
  }

  /** Whether 'auto' gives it a task for each of the new threads. */
  followsThreads(node: ComponentNode): boolean {
    return node.kind === 'bolt' && this.isReplaceable(node);
  }

  /** What the user may not expect of the change to `next`. */
  caveatsOf(next: Plan, settings: Settings): string[] {
    const { graph, plan } = this;
    const afresh = plan.tasks.filter((task) => this.hasNoPosition(task) && !isKept(next, task));
    const lagging = graph.components.filter(
      (node) =>
        node.kind === 'bolt' &&
        node.parallelism === 'auto' &&
        !Object.hasOwn(settings.parallelism, node.id) &&
        next.components[node.index].tasks.length !== new Layout(settings).sharedThreads,
    );
    return [
      ...afresh.map((task) => `${taskLabel(graph, task)} has moved with no checkpoint or handOver, and starts afresh.`),
      ...lagging.map((node) => `${nameOf(node)} keeps its number of tasks: it ${lackOf(node)}.`),
    ];
  }

  refuseMove(task: TaskPlan): unknown {
    const node = this.graph.components[task.component];
    return (
      this.traits.anchored.get(task.id) ?? notReplaceable(`end the thread of ${taskLabel(this.graph, task)}`, node)
    );
  }

  /** The components whose every task must be replaced, if they are to have these numbers of tasks. */
  renewedBy(counts: readonly number[]): Set<ComponentNode> {
    const renewed = new Set<ComponentNode>();
    for (const node of this.graph.components) {
      const [from, to] = [this.plan.components[node.index].tasks.length, counts[node.index]];
      if (from === to) continue;
      const change = `take ${nameOf(node)} from ${from} to ${to} tasks`;
      if (node.kind === 'spout')
        throw refusal(change, 'A spout keeps its number of tasks, since its input is split by it');
      if (!this.isReplaceable(node)) throw notReplaceable(change, node);
      // What a restartable task remembers is hidden, and could be about keys that are no longer its own.
      if (node.restartable) renewed.add(node);
      else if (to > 1) checkKeyed(node, change);
      for (const other of this.dependantsOf(node)) {
        this.checkRenewal(other, `${change}, and replace ${nameOf(other)}, which knows them by their number or ids`);
        renewed.add(other);
      }
    }
    return renewed;
  }

  private checkRenewal(node: ComponentNode, change: string): void {
    if (!this.isReplaceable(node)) throw notReplaceable(change, node);
    const anchored = this.plan.components[node.index].tasks.find(({ id }) => this.traits.anchored.has(id));
    if (anchored) throw this.refuseMove(anchored);
  }

  private dependantsOf(bolt: BoltNode): ComponentNode[] {
    const direct = bolt.inputs.filter((edge) => edge.grouping.kind === 'direct').map((edge) => edge.stream.component);
    const askers = this.traits.countsKnown.filter(([, of]) => of === bolt.index);
    return [...direct, ...askers.map(([asker]) => this.graph.components[asker])];
  }

  /** A new task of this spout would start from the beginning. */
  private hasNoPosition({ id, component }: TaskPlan): boolean {
    const { handOver, hasCheckpoint } = this.traits;
    return this.graph.components[component].kind === 'spout' && !handOver.has(component) && !hasCheckpoint(id);
  }

  private isReplaceable(node: ComponentNode): boolean {
    return node.port === null && (node.restartable || this.traits.handOver.has(node.index));
  }
}

function checkKeyed(bolt: BoltNode, change: string): void {
  const unkeyed = bolt.inputs.find((edge) => edge.grouping.kind !== 'fields');
  if (unkeyed === undefined) return;
  const source = nameOf(unkeyed.stream.component);
  throw refusal(change, `It uses state(), and its input from ${source} is no fieldsGrouping, so keys have no one task`);
}

function notReplaceable(change: string, node: ComponentNode): Error {
  return refusal(change, `What ${nameOf(node)} has in memory would be lost: it ${lackOf(node)}`);
}

function lackOf({ kind }: ComponentNode): string {
  return `is not restartable, and ${kind === 'spout' ? 'has no handOver' : 'does not use state()'}`;
}

function refusal(change: string, why: string): Error {
  return invalidOption(`The rebalance is refused, since it would ${change}. ${why}`);
}
