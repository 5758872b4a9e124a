import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { unsupported } from './unsupported.js';

export type Kind = 'object' | 'bare' | 'array' | 'map' | 'set' | 'date' | 'buffer' | 'bytes';
export type Properties = Record<string, unknown>;

/** Throws for an object that would not arrive as what it is. A `bare` object has no prototype. */
export function kindOf(value: object): Kind {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return 'object';
  if (prototype === null) return 'bare';
  if (Array.isArray(value) && isPrototypeOf(Array, prototype)) return 'array';
  if (isUint8Array(value) && prototype === Buffer.prototype) return 'buffer';
  if (isUint8Array(value) && isPrototypeOf(Uint8Array, prototype)) return 'bytes';
  if (isDate(value) && isPrototypeOf(Date, prototype)) return 'date';
  if (isMap(value) && isPrototypeOf(Map, prototype)) return 'map';
  if (isSet(value) && isPrototypeOf(Set, prototype)) return 'set';
  if (isPrototypeOf(Object, prototype)) return 'object';
  throw unsupported(value);
}

/** Whether `prototype` belongs to this built-in class, in any realm. Only the real one prints as native code. */
function isPrototypeOf(builtIn: { prototype: unknown }, prototype: object): boolean {
  const owner = prototype.constructor;
  return prototype === builtIn.prototype || (owner?.prototype === prototype && String(owner) === String(builtIn));
}

export function setOwn(object: Properties, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
}
