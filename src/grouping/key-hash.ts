// From an entry's key in `state` back to the hash by which its tuples are routed.

import type { FieldKind } from '../codec/schema.js';
import type { BoltNode } from '../topology/graph.js';
import { HASH_SEED, hashValue } from './hash.js';
import { isScalar, unspell } from './key.js';

const TYPES: Partial<Record<FieldKind, string>> = {
  string: 'string',
  number: 'number',
  int32: 'number',
  bigint: 'bigint',
  boolean: 'boolean',
  bytes: 'object',
};

/** Gives null for what `keyOf` could never have returned. All of a bolt's keyed inputs have keys of one shape. */
export function keyHasherOf(bolt: BoltNode): (key: unknown) => number | null {
  const keys = bolt.inputs.flatMap(({ grouping, stream }) =>
    grouping.kind === 'fields' ? [grouping.fields.map((index) => stream.schema[index])] : [],
  );
  const fieldCount = keys[0].length;
  const types = new Set(keys.map(([{ kind }]) => TYPES[kind]));
  const takesAny = types.has(undefined);
  return (key) => {
    if (!isScalar(key)) return null;
    const value = unspell(key);
    if (fieldCount > 1)
      return Array.isArray(value) && value.length === fieldCount ? value.reduce(hashValue, HASH_SEED) : null;
    return takesAny || value === null || types.has(typeof value) ? hashValue(HASH_SEED, value) : null;
  };
}
