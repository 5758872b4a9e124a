import { asUint8Array, copyBytes } from '../copy-bytes.js';
import { block, lines, literalKey, quote } from '../source.js';
import { elementAt, elementCode, kindOf, type Properties } from './kind.js';
import { holdsOnlyNumbers, looksNumeric } from './number-arrays.js';
import { Site, type Walk } from './site.js';
import { deeper } from './unsupported.js';

type Place = Site<null, unknown>;

/** For one field: what writing a value and reading it back would give. It checks as it goes, as writing does. */
export function valueCopier(): (value: unknown) => unknown {
  const site = new Site(COPYING);
  return (value) => site.visit(value, null, 0, site);
}

function isScalar(value: unknown): boolean {
  return typeof value === 'object' ? value === null : typeof value !== 'function' && typeof value !== 'symbol';
}

function copy(value: unknown, _: null, depth: number, site: Place): unknown {
  if (isScalar(value)) return value;
  const code = site.recall(value);
  if (code) return code.handle(value as object, null, deeper(depth));
  switch (kindOf(value)) {
    case 'object':
      return copyObject(value as Properties, deeper(depth), site);
    case 'array':
      return copyArray(value as unknown[], deeper(depth), site);
    case 'bare':
      return copyPairs(value as Properties, deeper(depth), site);
    case 'map':
      return copyMap(value as Map<unknown, unknown>, deeper(depth), site);
    case 'set':
      return new Set(copyElements([...(value as Set<unknown>)], deeper(depth), site));
    case 'date':
      return new Date((value as Date).getTime());
    case 'buffer':
      return copyBuffer(value as Buffer);
    case 'bytes':
      return asUint8Array(copyBuffer(value as Uint8Array));
  }
}

/** `site` is the container's. */
function copyMember(value: unknown, depth: number, site: Place): unknown {
  return isScalar(value) ? value : site.inner.visit(value, null, depth, site.inner);
}

function copyBuffer(bytes: Uint8Array): Buffer {
  return copyBytes(bytes, 0, bytes.length);
}

function copyArray(array: readonly unknown[], depth: number, site: Place): unknown {
  const numbers = looksNumeric(array) ? [...array] : null;
  if (numbers !== null && holdsOnlyNumbers(numbers)) return numbers;
  return site.learnArray()?.handle(array, null, depth) ?? copyElements(array, depth, site);
}

function copyElements(array: readonly unknown[], depth: number, site: Place): unknown[] {
  const result = new Array<unknown>(array.length);
  for (let i = 0; i < result.length; i++) result[i] = copyMember(elementAt(array, i), depth, site);
  return result;
}

function copyMap(map: Map<unknown, unknown>, depth: number, site: Place): Map<unknown, unknown> {
  const result = new Map<unknown, unknown>();
  for (const entry of map) result.set(copyMember(entry[0], depth, site), copyMember(entry[1], depth, site));
  return result;
}

function copyObject(object: Properties, depth: number, site: Place): unknown {
  const code = site.learnObject(object);
  return code
    ? code.handle(object, null, depth)
    : Object.setPrototypeOf(copyPairs(object, depth, site), Object.prototype);
}

/** The copy has no prototype, so `__proto__` is a key like any other. */
function copyPairs(object: Properties, depth: number, site: Place): Properties {
  const result: Properties = Object.create(null);
  for (const key of Object.keys(object)) result[key] = copyMember(object[key], depth, site);
  return result;
}

const memberCode = (site: string): string =>
  `typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? value : ${site}.visit(value, null, depth, ${site})`;

const COPYING: Walk<null, unknown> = {
  general: copy,
  context: '_',
  shapeCode: ({ keys }, members) =>
    lines(
      'let value;',
      block(
        'return',
        ...keys.map(
          (key, index) => `${literalKey(key)}: (value = object[${quote(key)}], ${memberCode(members[index])}),`,
        ),
      ),
    ),
  arrayCode: (elements, source) =>
    lines(
      'const result = new Array(array.length);',
      block('for (let i = 0; i < result.length; i++)', elementCode(source), `result[i] = ${memberCode(elements)};`),
      'return result;',
    ),
};
