// Turns one of a bolt's declared inputs into an edge.

import { suggest } from '../base/nearest.js';
import { preview } from '../base/preview.js';
import {
  type DeclaredComponent,
  type DeclaredStream,
  type DeclaredSubscription,
  declared,
  STREAM,
  SUBSCRIPTION,
} from './declaration.js';
import type { BoltNode, ComponentNode, Edge, Grouping, StreamNode } from './graph.js';
import { outletsOf } from './reach.js';
import { invalid, nameOf, nameOfStream } from './refusal.js';

export type NodesByDeclaration = ReadonlyMap<DeclaredComponent, ComponentNode>;

/** `where` names the input in errors, such as `bolt "count", input 1`. */
export function buildEdge(
  input: unknown,
  to: BoltNode,
  nodes: NodesByDeclaration,
  where: string,
): Omit<Edge, 'id' | 'inCycle'> {
  const subscription = declared(input, SUBSCRIPTION);
  if (!subscription) throw notASubscription(input, where);
  const stream = findStream(subscription.stream, nodes, where);
  return { stream, to, grouping: buildGrouping(subscription, stream, where), tag: tagOf(subscription, where) };
}

function notASubscription(input: unknown, where: string): Error {
  const stream = declared(input, STREAM);
  if (stream) {
    const source = JSON.stringify(String(stream.component.id));
    return invalid(`${where}: ${source} is given without a grouping. Call one on it, such as .shuffleGrouping()`);
  }
  const found = typeof input === 'function' ? 'a function that was not called' : preview(input);
  return invalid(`${where} must be a subscription, such as words.shuffleGrouping(), but is ${found}`);
}

function findStream({ component, name }: DeclaredStream, nodes: NodesByDeclaration, where: string): StreamNode {
  const source = nodes.get(component);
  if (!source) {
    const stranger = nameOf({ kind: component.kind, id: String(component.id) });
    throw invalid(`${where}: ${stranger} belongs to another topology. Declare it on this one`);
  }
  const outlets = outletsOf(source);
  const stream = outlets.find((outlet) => outlet.name === name);
  if (stream) return stream;
  const named = source.streams.slice(1).map((outlet) => outlet.name);
  const fix = named.length > 0 ? suggest(String(name), named) : 'Declare it under streams';
  throw invalid(`${where}: ${nameOf(source)} has no stream ${quote(name)}. ${fix}`);
}

function buildGrouping({ kind, given }: DeclaredSubscription, stream: StreamNode, where: string): Grouping {
  const call = `${where}: ${kind}Grouping`;
  const isDeadLetters = stream.component.kind === 'spout' && stream === stream.component.deadLetters;
  if (isDeadLetters && (kind === 'fields' || kind === 'partialKey' || kind === 'direct')) {
    throw invalid(
      `${call} cannot take ${nameOfStream(stream)}, since a dead letter has no key and no chosen task. ` +
        'Use shuffleGrouping, globalGrouping or customGrouping',
    );
  }
  if (kind === 'fields' || kind === 'partialKey') {
    if (given.length === 0) throw invalid(`${call} names no field. Name at least one, or use globalGrouping`);
    return { kind, fields: given.map((name) => findKeyField(name, stream, call)) };
  }
  if (kind !== 'custom') return { kind };
  const [choose] = given;
  if (typeof choose !== 'function') {
    throw invalid(`${call} must be given a function such as (tuple, tasks) => tasks[0], but got ${preview(choose)}`);
  }
  return { kind, choose: choose as () => unknown };
}

function findKeyField(name: unknown, stream: StreamNode, call: string): number {
  if (typeof name !== 'string') {
    throw invalid(`${call} takes each field's name as an argument of its own, but got ${preview(name)}`);
  }
  const names = stream.schema.map((field) => field.name);
  const index = names.indexOf(name);
  if (index < 0) {
    const fix = names.length > 0 ? suggest(name, names) : 'It declares no fields: add this one';
    throw invalid(`${call} names ${quote(name)}, which is not a field of ${nameOfStream(stream)}. ${fix}`);
  }
  if (stream.schema[index].kind === 'flatbuffer') {
    throw invalid(
      `${call} cannot use the flatbuffer field ${quote(name)} as a key. Emit the key as a field of its own`,
    );
  }
  return index;
}

function tagOf({ tags }: DeclaredSubscription, where: string): string | null {
  if (tags.length === 0) return null;
  if (tags.length > 1) throw invalid(`${where}: as() is called ${tags.length} times. Give the input one name`);
  const [tag] = tags;
  if (typeof tag !== 'string') throw invalid(`${where}: as() must be given a string, but got ${preview(tag)}`);
  return tag;
}

function quote(name: unknown): string {
  return typeof name === 'string' ? JSON.stringify(name) : preview(name);
}
