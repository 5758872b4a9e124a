import type { Context, InputDescription } from '../../index.js';
import { componentOf, edgesOf, fieldListOf } from '../description.js';

const GROUPING_TYPES: Readonly<Record<InputDescription['grouping'], string>> = {
  shuffle: 'SHUFFLE',
  localOrShuffle: 'LOCAL_OR_SHUFFLE',
  fields: 'FIELDS',
  global: 'FIELDS',
  all: 'ALL',
  none: 'NONE',
  direct: 'DIRECT',
  partialKey: 'CUSTOM_SERIALIZED',
  custom: 'CUSTOM_SERIALIZED',
};

/** The first message to a child, but for its `pidDir`. */
export function handshakeOf(context: Context, conf: object): { conf: object; context: object } {
  const graph = context.describe();
  const edges = edgesOf(graph);
  const incoming = edges.filter(({ to }) => to === context.component);
  const outgoing = edges.filter(({ component }) => component === context.component);
  const namesOf = (component: string, stream: string) => fieldListOf(graph, component, stream).map(({ name }) => name);
  const streams = componentOf(graph, context.component)
    .streams.filter(({ name, fields }) => name !== 'default' || fields.length > 0)
    .map(({ name }) => name);
  return {
    conf: { 'topology.name': graph.name, ...conf },
    context: {
      taskid: context.taskId,
      componentid: context.component,
      'task->component': new Map([...context.allTasks()].map(([task, id]) => [`${task}`, id])),
      streams,
      'stream->outputfields': new Map(streams.map((name) => [name, namesOf(context.component, name)])),
      'stream->target->grouping': nest(outgoing.map((edge) => [edge.stream, edge.to, groupingOf(edge)])),
      'source->stream->grouping': nest(incoming.map((edge) => [edge.component, edge.stream, groupingOf(edge)])),
      'source->stream->fields': nest(
        incoming.map(({ component: from, stream }) => [from, stream, namesOf(from, stream)]),
      ),
    },
  };
}

function groupingOf({ grouping, fields = [] }: InputDescription): object {
  const type = GROUPING_TYPES[grouping];
  return type === 'FIELDS' ? { type, fields } : { type };
}

function nest(rows: readonly [outer: string, inner: string, value: unknown][]): Map<string, Map<string, unknown>> {
  const nested = new Map<string, Map<string, unknown>>();
  for (const [outer, inner, value] of rows) nested.getOrInsert(outer, new Map()).set(inner, value);
  return nested;
}
