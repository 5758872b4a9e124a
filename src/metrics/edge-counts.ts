// The tuples on each edge. For most edges they follow from their senders' emits, so that counting them costs nothing.

import { DEFAULT_STREAM } from '../topology/declaration.js';
import type { Edge, StreamNode } from '../topology/graph.js';
import type { Plan } from '../topology/plan.js';
import type { Board } from './board.js';

export function isAside(stream: StreamNode): boolean {
  return stream.name !== DEFAULT_STREAM;
}

/** True if generated code must count each delivery. */
export function countsItself({ stream, grouping }: Edge): boolean {
  return isAside(stream) || grouping.kind === 'direct' || grouping.kind === 'custom' || grouping.kind === 'all';
}

export function tuplesOn(edge: Edge, plan: Plan, board: Board): number {
  if (countsItself(edge))
    return plan.executors.reduce((sum, _, executor) => sum + board.cells[board.edgeAt(executor, edge.id)], 0);
  const senders = plan.tasks.filter(({ component }) => component === edge.stream.component.index);
  return senders.reduce((sum, { id }) => sum + board.ofTask(id, 'emitted') - board.ofTask(id, 'emittedAside'), 0);
}
