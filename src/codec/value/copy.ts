import { asUint8Array, copyBytes } from '../copy-bytes.js';
import { literalKey, quote, Source } from '../source.js';
import { elementAt, kindOf, type Properties } from './kind.js';
import { holdsOnlyNumbers, looksNumeric } from './number-arrays.js';
import { hotShape, type Shape } from './shapes.js';
import { deeper } from './unsupported.js';

/** What writing the value and reading it back would give. Checks as it goes, since a getter may give something new. */
export function copyValue(value: unknown): unknown {
  return copy(value, 0);
}

function copy(value: unknown, depth: number): unknown {
  const isScalar =
    typeof value === 'object' ? value === null : typeof value !== 'function' && typeof value !== 'symbol';
  return isScalar ? value : copyComposite(value, depth);
}

function copyComposite(value: unknown, depth: number): unknown {
  switch (kindOf(value)) {
    case 'object':
      return copyObject(value as Properties, deeper(depth));
    case 'array':
      return copyArray(value as unknown[], deeper(depth));
    case 'bare':
      return copyPairs(value as Properties, Object.keys(value as object), deeper(depth));
    case 'map':
      return copyMap(value as Map<unknown, unknown>, deeper(depth));
    case 'set':
      return new Set(copyArray([...(value as Set<unknown>)], deeper(depth)));
    case 'date':
      return new Date((value as Date).getTime());
    case 'buffer':
      return copyBuffer(value as Buffer);
    case 'bytes':
      return asUint8Array(copyBuffer(value as Uint8Array));
  }
}

function copyBuffer(bytes: Uint8Array): Buffer {
  return copyBytes(bytes, 0, bytes.length);
}

function copyArray(array: readonly unknown[], depth: number): unknown[] {
  const numbers = looksNumeric(array) ? [...array] : null;
  if (numbers !== null && holdsOnlyNumbers(numbers)) return numbers;
  const result = new Array<unknown>(array.length);
  for (let i = 0; i < result.length; i++) result[i] = copy(elementAt(array, i), depth);
  return result;
}

function copyMap(map: Map<unknown, unknown>, depth: number): Map<unknown, unknown> {
  const result = new Map<unknown, unknown>();
  for (const [key, value] of map) result.set(copy(key, depth), copy(value, depth));
  return result;
}

function copyObject(object: Properties, depth: number): Properties {
  const keys = Object.keys(object);
  const shape = hotShape(keys);
  if (shape === null) return Object.setPrototypeOf(copyPairs(object, keys, depth), Object.prototype);
  shape.copy ??= compileCopy(keys);
  return shape.copy(object, depth);
}

/** The copy has no prototype, so `__proto__` is a key like any other. */
function copyPairs(object: Properties, keys: readonly string[], depth: number): Properties {
  const result: Properties = Object.create(null);
  for (const key of keys) result[key] = copy(object[key], depth);
  return result;
}

function compileCopy(keys: readonly string[]): NonNullable<Shape['copy']> {
  const source = new Source();
  const properties = keys.map(
    (key) => `${literalKey(key)}: ${source.bind('copy', copy)}(object[${quote(key)}], depth)`,
  );
  return source.compile(`return (object, depth) => ({ ${properties.join(', ')} });`);
}
