// Turns one declared component into its node, with streams that have no subscribers yet.

import { preview } from '../base/preview.js';
import { deadLetterSchema, parseFields, type Schema } from '../codec/schema.js';
import { DEAD_LETTERS, DEFAULT_STREAM, type DeclaredComponent } from './declaration.js';
import { checkDefinition, type Definitions } from './definition.js';
import type { BoltNode, ComponentNode, SpoutNode, StreamNode } from './graph.js';
import { buildPort } from './ports.js';
import { reachableFrom } from './reach.js';
import { invalid, nameOf } from './refusal.js';

const DEFAULT_BACKOFF_MS = 100;
const DEFAULT_BATCH_SIZE = 1024;

/** Nodes, streams and edges point at each other, so each is made first and filled in later. */
export type Draft<T> = { -readonly [K in keyof T]: T[K] };

export interface BuiltNode {
  readonly node: ComponentNode;
  /** Not yet checked. A spout has none. */
  readonly inputs: readonly unknown[];
}

export function buildNode(component: DeclaredComponent, index: number): BuiltNode {
  const { id, addedInputs } = component;
  const kind = component.port?.kind ?? component.kind;
  if (typeof id !== 'string' || id === '') {
    throw invalid(
      `The id of a ${kind} must be a string that is not empty, as in topology.${kind}('words', { … }), ` +
        `but component ${index + 1} has ${preview(id)}`,
    );
  }
  const { definition, port } = component.port ? buildPort(component) : { ...component, port: null };
  const where = nameOf({ kind, id, port });
  if (component.kind === 'spout') {
    return {
      node: Object.assign(buildSpout(id, index, checkDefinition('spout', definition, where)), { port }),
      inputs: [],
    };
  }
  const checked = checkDefinition('bolt', definition, where);
  return {
    node: Object.assign(buildBolt(id, index, checked), { port }),
    inputs: [...(checked.inputs ?? []), ...addedInputs],
  };
}

function buildSpout(id: string, index: number, definition: Definitions['spout']): SpoutNode {
  const { maxSpoutPending = null, retry, rejects } = definition;
  const spout = buildCommon('spout', id, index, definition) as Draft<SpoutNode>;
  spout.deadLetters = buildStream(spout, DEAD_LETTERS, deadLetterSchema(rejects ? [] : spout.streams[0].schema));
  spout.maxSpoutPending = maxSpoutPending;
  spout.retry = retry ? { attempts: retry.attempts, backoffMs: retry.backoffMs ?? DEFAULT_BACKOFF_MS } : null;
  return spout;
}

function buildBolt(id: string, index: number, definition: Definitions['bolt']): BoltNode {
  const { tickMs = null, concurrency = 1, batch } = definition;
  const bolt = buildCommon('bolt', id, index, definition) as Draft<BoltNode>;
  bolt.inputs = [];
  bolt.tickMs = tickMs;
  bolt.concurrency = concurrency;
  bolt.batch = { maxSize: batch?.maxSize ?? DEFAULT_BATCH_SIZE, lingerMs: batch?.lingerMs ?? 0 };
  bolt.declaresBatch = batch !== undefined;
  return bolt;
}

function buildCommon(
  kind: keyof Definitions,
  id: string,
  index: number,
  definition: Definitions[keyof Definitions],
): ComponentNode {
  const { parallelism = 1, fixedParallelism = false, isolated = false, restartable = false } = definition;
  let downstream: ReadonlySet<BoltNode> | undefined;
  const node = {
    kind,
    id,
    index,
    parallelism,
    fixedParallelism,
    isolated,
    restartable,
    open: definition.open.bind(definition),
    // Worked out on first use: for every node of a long chain at once, it would be quadratic.
    get downstream() {
      downstream ??= reachableFrom([node]);
      return downstream;
    },
  } as Draft<ComponentNode>;
  node.streams = buildStreams(node, definition);
  return node;
}

function buildStreams(
  node: ComponentNode,
  { output = {}, streams = {} }: Definitions[keyof Definitions],
): StreamNode[] {
  const named = Object.entries(streams).map(([name, fields]) => {
    const where = `${nameOf(node)}: stream ${JSON.stringify(name)}`;
    if (name === DEFAULT_STREAM) {
      throw invalid(`${where} has the name of the component's own stream. Rename it, or move its fields to output`);
    }
    if (name === DEAD_LETTERS && node.kind === 'spout') {
      throw invalid(`${where} has the name of the stream that every spout has for its failed tuples. Rename it`);
    }
    return buildStream(node, name, parseFields(fields, where));
  });
  return [buildStream(node, DEFAULT_STREAM, parseFields(output, `${nameOf(node)}: output`)), ...named];
}

function buildStream(component: ComponentNode, name: string, schema: Schema): StreamNode {
  return { component, name, schema, edges: [] };
}
