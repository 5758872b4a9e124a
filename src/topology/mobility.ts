// Which tasks a rebalance may replace, and the words for when it may not.

import { invalidOption } from '../base/option-rules.js';
import type { BoltNode, ComponentNode, Graph } from './graph.js';
import type { Plan, TaskPlan } from './plan.js';
import { nameOf } from './refusal.js';
import { taskLabel } from './task-label.js';

export class Mobility {
  /**
   * `handsOver` has the components whose tasks can pass on what they know: by `state`, or a spout's `handOver`.
   * `anchored` has the spout tasks that cannot move while bolts hold their tuples, each with the error that says so.
   */
  constructor(
    private readonly graph: Graph,
    private readonly plan: Plan,
    private readonly handsOver: ReadonlySet<number>,
    private readonly anchored: ReadonlyMap<number, unknown>,
  ) {}

  mayMove(task: TaskPlan): boolean {
    return this.isReplaceable(this.graph.components[task.component]) && !this.anchored.has(task.id);
  }

  refuseMove(task: TaskPlan): unknown {
    const node = this.graph.components[task.component];
    return this.anchored.get(task.id) ?? notReplaceable(`end the thread of ${taskLabel(this.graph, task)}`, node);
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
      for (const sender of directSendersTo(node)) {
        this.checkRenewal(sender, `${change}, and replace ${nameOf(sender)}, which sends to them by their ids`);
        renewed.add(sender);
      }
    }
    return renewed;
  }

  private checkRenewal(node: ComponentNode, change: string): void {
    if (!this.isReplaceable(node)) throw notReplaceable(change, node);
    const anchored = this.plan.components[node.index].tasks.find(({ id }) => this.anchored.has(id));
    if (anchored) throw this.refuseMove(anchored);
  }

  private isReplaceable(node: ComponentNode): boolean {
    return node.port === null && (node.restartable || this.handsOver.has(node.index));
  }
}

function directSendersTo(bolt: BoltNode): ComponentNode[] {
  return bolt.inputs.filter((edge) => edge.grouping.kind === 'direct').map((edge) => edge.stream.component);
}

function checkKeyed(bolt: BoltNode, change: string): void {
  const unkeyed = bolt.inputs.find((edge) => edge.grouping.kind !== 'fields');
  if (unkeyed === undefined) return;
  const source = nameOf(unkeyed.stream.component);
  throw refusal(change, `It uses state(), and its input from ${source} is no fieldsGrouping, so keys have no one task`);
}

function notReplaceable(change: string, node: ComponentNode): Error {
  const lack = node.kind === 'spout' ? 'has no handOver' : 'does not use state()';
  return refusal(change, `What ${nameOf(node)} has in memory would be lost: it is not restartable, and ${lack}`);
}

function refusal(change: string, why: string): Error {
  return invalidOption(`The rebalance is refused, since it would ${change}. ${why}`);
}
