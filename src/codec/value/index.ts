// The codec of `value()` fields.

import type { BatchReader } from '../batch-reader.js';
import type { BatchWriter } from '../batch-writer.js';
import { copyBytes } from '../copy-bytes.js';
import { kindOf, type Properties, setOwn } from './kind.js';
import { deeper, located, propertyStep, unsupported } from './unsupported.js';

export { UnsupportedValue } from './unsupported.js';

const TAGS = [
  'undefined',
  'null',
  'boolean',
  'number',
  'string',
  'bigint',
  'object',
  'bare',
  'array',
  'map',
  'set',
  'date',
  'buffer',
  'bytes',
] as const;
type Tag = (typeof TAGS)[number];

function tagOf(value: unknown): Tag {
  const type = typeof value;
  if (type === 'function' || type === 'symbol') throw unsupported(value);
  return type !== 'object' ? type : value === null ? 'null' : kindOf(value as object);
}

/** A container's contents in one list. Keys and values alternate. */
function itemsOf(tag: Tag, value: unknown): unknown[] {
  if (tag === 'array') return value as unknown[];
  if (tag === 'set') return [...(value as Set<unknown>)];
  return (tag === 'map' ? [...(value as Map<unknown, unknown>)] : Object.entries(value as object)).flat();
}

function assemble(tag: Tag, items: unknown[]): unknown {
  if (tag === 'array') return items;
  if (tag === 'set') return new Set(items);
  const container = tag === 'map' ? new Map() : tag === 'bare' ? Object.create(null) : {};
  for (let i = 0; i < items.length; i += 2) {
    if (tag === 'map') container.set(items[i], items[i + 1]);
    else setOwn(container as Properties, items[i] as string, items[i + 1]);
  }
  return container;
}

export function measureValue(value: unknown, maxBytes: number, exact: boolean, depth = 0): number {
  const tag = tagOf(value);
  if (typeof value === 'string') return 1 + (exact ? Buffer.byteLength(value) : value.length);
  if (typeof value === 'bigint') return Math.max(8, value.toString(16).length >> 1);
  if (tag === 'number' || tag === 'date') return 8;
  if (tag === 'buffer' || tag === 'bytes') return 1 + (value as Uint8Array).length;
  if (typeof value !== 'object' || value === null) return 1;
  const inner = deeper(depth);
  const items = itemsOf(tag, value);
  let size = 1;
  for (let i = 0; i < items.length && size <= maxBytes; i++) {
    try {
      size += measureValue(items[i], maxBytes - size, exact, inner);
    } catch (error) {
      throw located(error, value, tag === 'object' || tag === 'bare' ? propertyStep(items[i - 1] as string) : `[${i}]`);
    }
  }
  return size;
}

export function writeValue(writer: BatchWriter, value: unknown, depth = 0): void {
  const tag = tagOf(value);
  writer.byte(TAGS.indexOf(tag));
  if (typeof value === 'string') writer.string(value);
  else if (typeof value === 'bigint') writer.bigint(value);
  else if (typeof value === 'boolean') writer.boolean(value);
  else if (tag === 'number' || tag === 'date') writer.number(Number(value));
  else if (tag === 'buffer' || tag === 'bytes') writer.blob(value as Uint8Array);
  else if (value !== null && value !== undefined) {
    const items = [...itemsOf(tag, value)];
    writer.int32(items.length);
    for (const item of items) writeValue(writer, item, deeper(depth));
  }
}

export function readValue(reader: BatchReader): unknown {
  const tag = TAGS[reader.byte()];
  if (tag === 'undefined' || tag === 'null') return tag === 'null' ? null : undefined;
  if (tag === 'string' || tag === 'bigint' || tag === 'boolean' || tag === 'number') return reader[tag]();
  if (tag === 'date') return new Date(reader.number());
  if (tag === 'buffer' || tag === 'bytes') return tag === 'buffer' ? reader.blob() : new Uint8Array(reader.blob());
  return assemble(
    tag,
    Array.from({ length: reader.int32() }, () => readValue(reader)),
  );
}

export function copyValue(value: unknown, depth = 0): unknown {
  const tag = tagOf(value);
  if (typeof value !== 'object' || value === null) return value;
  if (tag === 'date') return new Date(Number(value));
  if (tag === 'buffer') return copyBytes(value as Buffer, 0, (value as Buffer).length);
  if (tag === 'bytes') return new Uint8Array(value as Uint8Array);
  return assemble(
    tag,
    Array.from(itemsOf(tag, value), (item) => copyValue(item, deeper(depth))),
  );
}
