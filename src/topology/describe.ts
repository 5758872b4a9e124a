// A graph as JSON. Threads compare these, so it holds all that routing and scheduling depend on, in the graph's order.

import { HIDDEN_FIELD } from '../base/hidden-field.js';
import { typeName } from '../codec/schema.js';
import type { BoltNode, ComponentNode, Edge, Graph, Grouping, Port, SpoutNode, StreamNode } from './graph.js';

export interface StreamDescription {
  readonly name: string;
  readonly fields: readonly { readonly name: string; readonly type: string }[];
}

export interface InputDescription {
  readonly component: string;
  readonly stream: string;
  readonly grouping: Grouping['kind'];
  /** The key of a `fields` or `partialKey` grouping. */
  readonly fields?: readonly string[];
  readonly as?: string;
}

type Shared = 'id' | 'kind' | 'parallelism' | 'fixedParallelism' | 'isolated' | 'restartable';

export type ComponentDescription = (
  | Pick<SpoutNode, Shared | 'maxSpoutPending' | 'retry'>
  | Pick<BoltNode, Shared | 'tickMs' | 'concurrency' | 'batch'>
) & {
  /** For an input, an output or an RPC. */
  readonly port?: Port;
  readonly streams: readonly StreamDescription[];
  readonly inputs: readonly InputDescription[];
};

export interface GraphDescription {
  readonly name: string;
  readonly components: readonly ComponentDescription[];
}

export function describeGraph(graph: Graph): GraphDescription {
  return { name: graph.name, components: graph.components.map(describeComponent) };
}

function describeComponent(component: ComponentNode): ComponentDescription {
  const { id, kind, parallelism, fixedParallelism, isolated, restartable, port } = component;
  const shared = { parallelism, fixedParallelism, isolated, restartable, ...(port !== null && { port }) };
  const streams = component.streams.map(describeStream);
  if (kind === 'spout') {
    const { maxSpoutPending, retry } = component;
    return { id, kind, ...shared, maxSpoutPending, retry, streams, inputs: [] };
  }
  const { tickMs, concurrency, batch } = component;
  return { id, kind, ...shared, tickMs, concurrency, batch, streams, inputs: component.inputs.map(describeInput) };
}

function describeStream({ name, schema }: StreamNode): StreamDescription {
  const shown = schema.filter((field) => field.name !== HIDDEN_FIELD);
  return { name, fields: shown.map((field) => ({ name: field.name, type: typeName(field) })) };
}

function describeInput({ stream, grouping, tag }: Edge): InputDescription {
  return {
    component: stream.component.id,
    stream: stream.name,
    grouping: grouping.kind,
    ...('fields' in grouping && { fields: grouping.fields.map((index) => stream.schema[index].name) }),
    ...(tag !== null && { as: tag }),
  };
}
