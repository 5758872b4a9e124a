import type { Run } from '../task/runtime.js';
import type { ComponentNode, Edge } from '../topology/graph.js';

/** A flowchart with a node for each component, which lists where its tasks run. */
export function mermaidOf(
  { graph, plan }: Run,
  describeThread: (executor: number) => string,
  describeEdge: (edge: Edge) => string[],
): string {
  const nodeOf = ({ id, index, kind }: ComponentNode) => {
    const tasks = plan.components[index].tasks.map((task) => `${task.index} on ${describeThread(task.executor)}`);
    const label = labelOf([id, ...tasks]);
    return `c${index}${kind === 'spout' ? `([${label}])` : `[${label}]`}`;
  };
  const arrowOf = (edge: Edge) =>
    `c${edge.stream.component.index} -->|${labelOf(describeEdge(edge))}| c${edge.to.index}`;
  return ['flowchart LR', ...graph.components.map(nodeOf), ...graph.edges.map(arrowOf)].join('\n  ');
}

/** All that could be Mermaid, Markdown or HTML is written as a numbered entity. */
function labelOf(lines: readonly string[]): string {
  const escaped = lines.map((line) =>
    line.replace(/[^\p{L}\p{N} ,.()-]/gu, (character) => `#${character.codePointAt(0)};`),
  );
  return `"${escaped.join('<br>')}"`;
}
