// Following a graph's edges downstream.

import type { BoltNode, ComponentNode, StreamNode } from './graph.js';

/** Everything that a bolt can subscribe to: the component's streams, and a spout's dead letters. */
export function outletsOf(component: ComponentNode): readonly StreamNode[] {
  return component.kind === 'spout' ? [...component.streams, component.deadLetters] : component.streams;
}

/** The bolts that the tuples of `sources` can lead to. A source is among them only if a path leads back to it. */
export function reachableFrom(sources: readonly ComponentNode[]): Set<BoltNode> {
  const reached = new Set<BoltNode>();
  const addSubscribers = (component: ComponentNode): void => {
    for (const stream of outletsOf(component)) for (const edge of stream.edges) reached.add(edge.to);
  };
  sources.forEach(addSubscribers);
  // A set visits what is added while it is being visited, so it is the search's queue too.
  reached.forEach(addSubscribers);
  return reached;
}
