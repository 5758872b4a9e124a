// Users' own data, as a rebalance carries it. V8's serializer keeps shared and circular references, which a `value`
// field does not. But it changes some things in silence, so all is inspected first.

import { isDataView, isProxy, isTypedArray } from 'node:util/types';
import { DefaultDeserializer, serialize } from 'node:v8';
import { kindOf, type Properties } from './value/kind.js';
import { deeper, UnsupportedValue, unsupported } from './value/unsupported.js';

/** Half of what one message between processes may hold. */
export const MAX_CARGO_BYTES = 512 * 2 ** 20;
const BYTES_PER_VALUE = 9;

interface Packed<T> {
  readonly load: T;
  readonly guests: object[];
  /** The objects that have no prototype. */
  readonly bare: object[];
}

export class Cargo<Guest extends object = never> {
  /** Objects of the engine's that were found in the data. Each travels as an empty object, to be filled in again. */
  readonly guests: Guest[] = [];
  /** Somewhat more than it will take, unless its text is beyond Latin-1. */
  bytes = 0;
  private readonly bare: object[] = [];
  private readonly seen = new Set<object>();

  constructor(private readonly isGuest = (_: object): _ is Guest => false) {}

  /** It has met no object, which could have changed since. */
  get isFlat(): boolean {
    return this.seen.size === 0;
  }

  /** Throws `UnsupportedValue` for what would not arrive unchanged. */
  inspect(value: unknown, depth = 0): void {
    this.bytes += typeof value === 'string' ? value.length + BYTES_PER_VALUE : BYTES_PER_VALUE;
    if (typeof value === 'function' || typeof value === 'symbol') throw unsupported(value);
    if (typeof value !== 'object' || value === null || this.seen.has(value)) return;
    this.seen.add(value);
    if (isProxy(value)) throw new UnsupportedValue('a Proxy');
    if (this.isGuest(value)) this.guests.push(value);
    else if (ArrayBuffer.isView(value)) this.bytes += value.byteLength;
    else for (const part of this.partsOf(value)) this.inspect(part, deeper(depth));
  }

  /** All that `load` holds must have been inspected. */
  pack(load: unknown): Uint8Array {
    for (const guest of this.guests)
      for (const name of Object.keys(guest)) Object.defineProperty(guest, name, { enumerable: false });
    return serialize({ load, guests: this.guests, bare: this.bare } satisfies Packed<unknown>);
  }

  private partsOf(value: object): Iterable<unknown> {
    const kind = kindOf(value);
    if (kind === 'bare') this.bare.push(value);
    if (kind === 'map') return [...(value as Map<unknown, unknown>)].flat();
    return kind === 'set' ? (value as Set<unknown>) : Object.values(value as Properties);
  }
}

export function unpackCargo<T>(bytes: Uint8Array): Omit<Packed<T>, 'bare'> {
  const reader = new CopyingDeserializer(bytes);
  reader.readHeader();
  const { bare, ...rest }: Packed<T> = reader.readValue();
  for (const object of bare) Object.setPrototypeOf(object, null);
  return rest;
}

declare module 'v8' {
  interface DefaultDeserializer {
    _readHostObject(): unknown;
  }
}

/** Node gives views into what it reads, and the least of them would keep all of that alive. */
class CopyingDeserializer extends DefaultDeserializer {
  override _readHostObject(): unknown {
    const view = super._readHostObject();
    if (Buffer.isBuffer(view)) return Buffer.from(view);
    if (isDataView(view)) return new DataView(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
    return isTypedArray(view) ? view.slice() : view;
  }
}
