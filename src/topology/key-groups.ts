import type { ComponentNode } from './graph.js';
import { KEY_GROUPS } from './plan.js';

/** The task index of each key group, or null for a component with no `fieldsGrouping` input. */
export function keyGroupsOf(component: ComponentNode, tasks: number): Uint16Array | null {
  const isKeyed = component.kind === 'bolt' && component.inputs.some((edge) => edge.grouping.kind === 'fields');
  return isKeyed ? dealKeyGroups(tasks) : null;
}

/**
 * Tasks join one by one, and each takes its share from those before it. So the deal depends on their number alone, and
 * between any two numbers the only groups that move are those of the tasks that come or go.
 */
function dealKeyGroups(tasks: number): Uint16Array {
  const owners = new Uint16Array(KEY_GROUPS);
  const hands = [[...owners.keys()]];
  for (let newcomer = 1; newcomer < tasks; newcomer++) {
    const taken: number[] = [];
    for (let index = 0; index < newcomer; index++) {
      const share = Math.ceil((KEY_GROUPS - index) / (newcomer + 1));
      if (hands[index].length > share) taken.push(...hands[index].splice(share));
    }
    for (const group of taken) owners[group] = newcomer;
    hands.push(taken);
  }
  return owners;
}
