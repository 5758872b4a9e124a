// Inputs, outputs and RPCs: the components through which the host application feeds and reads a topology.
// Each is recorded as a spout or bolt with one task, which the planner puts on the host's thread.

import { isRecord } from '../base/is-record.js';
import { preview } from '../base/preview.js';
import type { Fields } from '../codec/fields.js';
import type { SourceOptions } from './components.js';
import { type DeclaredComponent, declared, STREAM, SUBSCRIPTION } from './declaration.js';
import type { BoltNode, ComponentNode, Port } from './graph.js';
import { invalid, nameOf } from './refusal.js';
import type { None, SpoutHandle } from './streams.js';

export interface InputDefinition<F extends Fields> extends SourceOptions {
  output: F;
  /** How many tuples may wait for the topology to take them. Past it, `send` and `call` reject. Default 65,536. */
  maxQueued?: number;
}

export interface Input<F extends Fields> extends SpoutHandle<F, None> {
  readonly fedByHost: true;
}

export interface Output<T> {
  readonly id: string;
  readonly tuple?: T;
}

export interface Rpc<Request, Reply> {
  readonly name: string;
  readonly call?: (request: Request) => Reply;
}

const DEFAULT_MAX_QUEUED = 65_536;
const INPUT_KEYS = ['output', 'maxSpoutPending', 'retry', 'maxQueued'];

/** The id of the component that gathers an RPC's replies. An RPC may well have the name of one of its bolts. */
export const rpcComponentId = (name: unknown): string => `rpc:${String(name)}`;

/** The definition that stands for a port in the graph, and the port itself. An RPC's `request` is filled in later. */
export function buildPort({ id, definition, port }: DeclaredComponent): { definition: object; port: Port } {
  const shared = { fixedParallelism: true, open: () => {} };
  const where = nameOf({ kind: port?.kind as string, id: String(port?.kind === 'rpc' ? port.name : id) });
  if (port?.kind === 'input') {
    const { maxQueued = DEFAULT_MAX_QUEUED, ...rest } = checkInput(definition, where);
    return { definition: { ...rest, ...shared }, port: { kind: 'input', maxQueued: maxQueued as number } };
  }
  const stream = declared(definition, STREAM);
  if (!stream) {
    const found = declared(definition, SUBSCRIPTION) ? 'has a grouping' : `is ${preview(definition)}`;
    throw invalid(`${where} reads a component or one of its streams, with no grouping, but what it was given ${found}`);
  }
  const inputs = [{ [SUBSCRIPTION]: { stream, kind: 'global', given: [], tags: [] } }];
  if (port?.kind !== 'rpc') return { definition: { inputs, ...shared }, port: { kind: 'output' } };
  if (typeof port.name !== 'string' || port.name === '') {
    throw invalid(`The name of an rpc must be a string that is not empty, but is ${preview(port.name)}`);
  }
  return { definition: { inputs, ...shared }, port: { kind: 'rpc', name: port.name, request: -1 } };
}

function checkInput(definition: unknown, where: string): Readonly<Record<string, unknown>> {
  if (!isRecord(definition) || definition.output === undefined) {
    throw invalid(
      `${where} needs its fields, as in { output: { word: 'string' } }, but was given ${preview(definition)}`,
    );
  }
  const unknown = Object.keys(definition).find((key) => !INPUT_KEYS.includes(key));
  if (unknown !== undefined)
    throw invalid(`${where} has the unknown key ${JSON.stringify(unknown)}. An input takes ${INPUT_KEYS.join(', ')}`);
  const { maxQueued = 0 } = definition;
  if (!Number.isSafeInteger(maxQueued) || (maxQueued as number) < 0) {
    throw invalid(`${where}: maxQueued must be a whole number from 0, but is ${preview(maxQueued)}`);
  }
  return definition;
}

/** Once the edges are known: the input whose calls an RPC answers. */
export function requestOf(
  rpc: BoltNode,
  given: unknown,
  nodes: ReadonlyMap<DeclaredComponent, ComponentNode>,
): ComponentNode {
  const stream = declared(given, STREAM);
  const request = stream && nodes.get(stream.component);
  if (request?.port?.kind !== 'input') {
    throw invalid(`${nameOf(rpc)}: its request must be what topology.input() of this topology returned`);
  }
  if (!request.downstream.has(rpc)) {
    throw invalid(`${nameOf(rpc)} could never get a reply, since ${nameOf(request)} does not lead to its reply stream`);
  }
  return request;
}
