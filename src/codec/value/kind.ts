import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { lines, type Source } from '../source.js';
import { UnsupportedValue, unsupported } from './unsupported.js';

/** A `bare` object has no prototype. */
export type Kind = 'object' | 'bare' | 'array' | 'map' | 'set' | 'date' | 'buffer' | 'bytes';
export type Properties = Record<string, unknown>;

interface BuiltIn {
  readonly kind: Kind;
  readonly type: { readonly prototype: object };
  /** Any object can be given a built-in's prototype, which does not make it one. */
  readonly isGenuine: (value: object) => boolean;
}

const BUILT_INS: readonly BuiltIn[] = [
  { kind: 'object', type: Object, isGenuine: () => true },
  { kind: 'array', type: Array, isGenuine: Array.isArray },
  { kind: 'map', type: Map, isGenuine: isMap },
  { kind: 'set', type: Set, isGenuine: isSet },
  { kind: 'date', type: Date, isGenuine: isDate },
  { kind: 'buffer', type: Buffer, isGenuine: isUint8Array },
  { kind: 'bytes', type: Uint8Array, isGenuine: isUint8Array },
];

/** The prototypes of this realm, and those of others as they turn up. */
const builtInByPrototype = new WeakMap(BUILT_INS.map((builtIn) => [builtIn.type.prototype, builtIn]));

/** For a class of ours that has a Map's methods. */
export function sendAsMap(type: new () => Map<unknown, unknown>): void {
  builtInByPrototype.set(type.prototype, { kind: 'map', type, isGenuine: () => true });
}

/** Throws for anything that would not arrive as what it is. Scalars are the caller's to pick out first. */
export function kindOf(value: unknown): Kind {
  if (typeof value !== 'object') throw unsupported(value);
  // Reading `length` shows V8 the hidden class, from which it knows the prototype without a call.
  if (Array.isArray(value) && value.length >= 0 && Object.getPrototypeOf(value) === Array.prototype) return 'array';
  if (value instanceof Date && isPlainDate(value)) return 'date';
  if (value instanceof Map && isPlainMap(value)) return 'map';
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return 'object';
  return prototype === null && !Array.isArray(value) ? 'bare' : builtInKind(value as object, prototype);
}

// These two make no call into C++. Each method throws for an object that only has the prototype.
function isPlainDate(date: Date): boolean {
  try {
    return (
      date.getTime === Date.prototype.getTime &&
      Object.getPrototypeOf(date) === Date.prototype &&
      date.getTime() < Infinity
    );
  } catch {
    return false;
  }
}

function isPlainMap(map: Map<unknown, unknown>): boolean {
  try {
    return map.has === Map.prototype.has && Object.getPrototypeOf(map) === Map.prototype && !map.has(-1);
  } catch {
    return false;
  }
}

function builtInKind(value: object, prototype: object | null): Kind {
  const builtIn = prototype && (builtInByPrototype.get(prototype) ?? foreignBuiltIn(prototype));
  if (!builtIn?.isGenuine(value)) throw unsupported(value);
  return builtIn.kind;
}

/** A built-in class prints the same in every realm, as native code, and so as no user's class can. */
function foreignBuiltIn(prototype: object): BuiltIn | undefined {
  const owner = prototype.constructor;
  if (typeof owner !== 'function' || owner.prototype !== prototype) return undefined;
  const builtIn = BUILT_INS.find(({ type }) => String(type) === Function.prototype.toString.call(owner));
  if (builtIn) builtInByPrototype.set(prototype, builtIn);
  return builtIn;
}

/** Throws for a hole, which would arrive as undefined. */
export function elementAt(array: readonly unknown[], index: number): unknown {
  const element = array[index];
  if (element !== undefined || index in array) return element;
  throw new UnsupportedValue(`an array with a hole at index ${index}`, 'fill it, with undefined or null');
}

/** Statements that declare `value` as `elementAt(array, i)` would give it. */
export function elementCode(source: Source): string {
  return lines(
    'let value = array[i];',
    `if (value === undefined) value = ${source.bind('elementAt', elementAt)}(array, i);`,
  );
}
