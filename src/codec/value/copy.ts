import { asUint8Array, copyBytes } from '../copy-bytes.js';
import { literalKey, quote, Source } from '../source.js';
import { elementAt, kindOf, type Properties } from './kind.js';
import { holdsOnlyNumbers, looksNumeric } from './number-arrays.js';
import { expectedShape, hotShape, ROOT, type Shape, type Site } from './shapes.js';
import { deeper } from './unsupported.js';

/** What writing the value and reading it back would give. Checks as it goes, since a getter may give something new. */
export function copyValue(value: unknown): unknown {
  return copy(value, 0, ROOT);
}

function copy(value: unknown, depth: number, site: Site): unknown {
  const isScalar =
    typeof value === 'object' ? value === null : typeof value !== 'function' && typeof value !== 'symbol';
  return isScalar ? value : copyComposite(value, depth, site);
}

function copyComposite(value: unknown, depth: number, site: Site): unknown {
  const shape = expectedShape(value, site);
  if (shape !== null) return copyShaped(shape, value as Properties, deeper(depth));
  switch (kindOf(value)) {
    case 'object':
      return copyObject(value as Properties, deeper(depth), site);
    case 'array':
      return copyArray(value as unknown[], deeper(depth), site);
    case 'bare':
      return copyPairs(value as Properties, Object.keys(value as object), deeper(depth), site);
    case 'map':
      return copyMap(value as Map<unknown, unknown>, deeper(depth), site);
    case 'set':
      return new Set(copyArray([...(value as Set<unknown>)], deeper(depth), site));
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

function copyArray(array: readonly unknown[], depth: number, site: Site): unknown[] {
  const numbers = looksNumeric(array) ? [...array] : null;
  if (numbers !== null && holdsOnlyNumbers(numbers)) return numbers;
  const result = new Array<unknown>(array.length);
  for (let i = 0; i < result.length; i++) result[i] = copy(elementAt(array, i), depth, site);
  return result;
}

function copyMap(map: Map<unknown, unknown>, depth: number, site: Site): Map<unknown, unknown> {
  const result = new Map<unknown, unknown>();
  for (const [key, value] of map) result.set(copy(key, depth, site), copy(value, depth, site));
  return result;
}

function copyObject(object: Properties, depth: number, site: Site): Properties {
  const keys = Object.keys(object);
  const shape = hotShape(keys, site);
  if (shape === null) return Object.setPrototypeOf(copyPairs(object, keys, depth, site), Object.prototype);
  return copyShaped(shape, object, depth);
}

function copyShaped(shape: Shape, object: Properties, depth: number): Properties {
  shape.copy ??= compileCopy(shape);
  return shape.copy(object, depth);
}

/** The copy has no prototype, so `__proto__` is a key like any other. */
function copyPairs(object: Properties, keys: readonly string[], depth: number, site: Site): Properties {
  const result: Properties = Object.create(null);
  for (const key of keys) result[key] = copy(object[key], depth, site);
  return result;
}

function compileCopy({ keys, sites }: Shape): NonNullable<Shape['copy']> {
  const source = new Source();
  const properties = keys.map(
    (key, index) =>
      `${literalKey(key)}: ${source.bind('copy', copy)}(object[${quote(key)}], depth, ${source.bind('site', sites[index])})`,
  );
  return source.compile(`return (object, depth) => ({ ${properties.join(', ')} });`);
}
