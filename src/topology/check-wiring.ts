// The checks that need more than one edge.

import { type Field, typeName } from '../codec/schema.js';
import type { BoltNode, ComponentNode, Edge, StreamNode } from './graph.js';
import { reachableFrom } from './reach.js';
import { invalid, nameOf, nameOfStream } from './refusal.js';

export function checkWiring(components: readonly ComponentNode[]): void {
  const fed = reachableFrom(components.filter((component) => component.kind === 'spout'));
  for (const component of components) {
    component.streams.forEach(checkDirect);
    if (component.kind === 'spout') continue;
    if (!fed.has(component)) {
      throw invalid(
        `${nameOf(component)} can get no tuples, since no spout leads to it. Give it an input that one feeds`,
      );
    }
    checkKeys(component);
  }
}

function checkDirect(stream: StreamNode): void {
  const direct = stream.edges.find((edge) => edge.grouping.kind === 'direct');
  if (!direct) return;
  const subscribers = new Set<BoltNode>();
  for (const { to, grouping } of stream.edges) {
    if (grouping.kind !== 'direct') {
      throw invalid(
        `${nameOfStream(stream)} goes to ${nameOf(direct.to)} by directGrouping and to ${nameOf(to)} by ` +
          `${grouping.kind}Grouping. A stream's subscribers are all direct, or none: give one a stream of its own`,
      );
    }
    if (subscribers.has(to)) {
      throw invalid(
        `${nameOf(to)} subscribes twice to ${nameOfStream(stream)} by directGrouping, ` +
          'so emitDirect could not tell the two apart. Remove one',
      );
    }
    subscribers.add(to);
  }
}

interface KeyedInput {
  readonly edge: Edge;
  readonly key: readonly Field[];
}

/** Keys of unlike types are never equal, so a join on them would match nothing, in silence. */
function checkKeys(bolt: BoltNode): void {
  // Mixing is not transitive (a value mixes with strings and with numbers), so every pair of signatures is compared.
  const bySignature = new Map<string, KeyedInput>();
  for (const edge of bolt.inputs) {
    if (edge.grouping.kind !== 'fields') continue;
    const input = { edge, key: edge.grouping.fields.map((index) => edge.stream.schema[index]) };
    const signature = input.key.map(keyKind).join();
    if (bySignature.has(signature)) continue;
    for (const earlier of bySignature.values()) {
      if (!keysMix(earlier.key, input.key)) throw unlikeKeys(bolt, earlier, input);
    }
    bySignature.set(signature, input);
  }
}

function keyKind({ kind }: Field): string {
  return kind === 'int32' ? 'number' : kind;
}

function keysMix(one: readonly Field[], other: readonly Field[]): boolean {
  return one.length === other.length && one.every((field, index) => kindsMix(keyKind(field), keyKind(other[index])));
}

function kindsMix(one: string, other: string): boolean {
  const kinds = [one, other];
  return one === other || (kinds.includes('value') && !kinds.includes('bytes'));
}

function unlikeKeys(bolt: BoltNode, one: KeyedInput, other: KeyedInput): Error {
  const describe = ({ edge, key }: KeyedInput): string =>
    `${nameOfStream(edge.stream)} by (${key.map((field) => `${field.name}: ${typeName(field)}`).join(', ')})`;
  return invalid(
    `${nameOf(bolt)} groups ${describe(one)} and ${describe(other)}, so their keys would never be equal. ` +
      'Group both by the same number of fields, with the same types in the same order',
  );
}
