import type { Edge } from '../topology/graph.js';
import type { Plan } from '../topology/plan.js';

const WAYS = ['call', 'queue', 'ring', 'ring if busy', 'TCP'] as const;
type Way = (typeof WAYS)[number];

/** The ways by which an edge's tuples can travel, the cheapest first. */
export function waysOf(edge: Edge, plan: Plan): Way[] {
  const executorsOf = (component: number) => new Set(plan.components[component].tasks.map(({ executor }) => executor));
  const receivers = [...executorsOf(edge.to.index)];
  const used = new Set(
    [...executorsOf(edge.stream.component.index)].flatMap((sender) => waysFrom(sender, receivers, edge, plan)),
  );
  return WAYS.filter((way) => used.has(way) && !(way === 'ring if busy' && used.has('ring')));
}

function waysFrom(
  sender: number,
  receivers: readonly number[],
  { grouping, inCycle }: Edge,
  { executors }: Plan,
): Way[] {
  const onThread = inCycle ? 'queue' : 'call';
  const ways = receivers.map((receiver): Way => {
    if (receiver === sender) return onThread;
    return executors[receiver].worker === executors[sender].worker ? 'ring' : 'TCP';
  });
  if (grouping.kind === 'global') return [ways[0]];
  if (grouping.kind !== 'localOrShuffle' && grouping.kind !== 'none') return ways;
  if (ways.includes(onThread)) return ways.includes('ring') ? [onThread, 'ring if busy'] : [onThread];
  return [ways.includes('ring') ? 'ring' : 'TCP'];
}
