import { bigintBytes } from '../bigint-bytes.js';
import { block, lines, quote, type Source } from '../source.js';
import { elementAt, elementCode, kindOf, type Properties } from './kind.js';
import { holdsOnlyNumbers, looksNumeric } from './number-arrays.js';
import { Site, type Walk } from './site.js';
import { deeper, type Step, UnsupportedValue } from './unsupported.js';

/** Null for an exact count, which is rare and gets no generated code. */
type Place = Site<number, number> | null;

/** Ends the walk at the size limit. It gathers its path too, because a cycle can get there before it gets too deep. */
class OutOfRoom extends UnsupportedValue {
  constructor() {
    super('too much');
  }
}

/**
 * For one field: checks a value and returns its size, or any number over `maxBytes` if it is larger than that.
 * Text counts in UTF-8 bytes if `exact`, and otherwise in UTF-16 units.
 */
export function valueMeasurer(maxBytes: number): (value: unknown, exact: boolean) => number {
  const site = new Site(MEASURING);
  return (value, exact) => {
    try {
      return exact ? measure(value, maxBytes, 0, null) : site.visit(value, maxBytes, 0, site);
    } catch (error) {
      if (error instanceof OutOfRoom && !error.isCircular) return maxBytes + 1;
      throw error instanceof UnsupportedValue ? error.located() : error;
    }
  };
}

/** `room` is what is left of the limit. */
function measure(value: unknown, room: number, depth: number, site: Place): number {
  if (room < 0) throw new OutOfRoom();
  if (typeof value === 'number') return 8;
  if (typeof value === 'string') return measureText(value, site);
  if (typeof value === 'boolean' || value === null || value === undefined) return 1;
  if (typeof value === 'bigint') return bigintBytes(value);
  const code = site?.recall(value);
  if (code) return code.handle(value as object, room, deeper(depth));
  switch (kindOf(value)) {
    case 'object':
    case 'bare':
      return measureObject(value as Properties, room, deeper(depth), site);
    case 'array':
      return measureArray(value as unknown[], room, deeper(depth), site);
    case 'map':
      return measureMap(value as Map<unknown, unknown>, room, deeper(depth), site);
    case 'set':
      return measureSet(value as Set<unknown>, room, deeper(depth), site);
    case 'date':
      return 8;
    case 'buffer':
    case 'bytes':
      return 1 + (value as Uint8Array).length;
  }
}

function measureText(text: string, site: Place): number {
  return 1 + (site === null ? Buffer.byteLength(text) : text.length);
}

/** `site` is the container's. */
function measureAt(container: object, step: Step, value: unknown, room: number, depth: number, site: Place): number {
  try {
    if (site === null || typeof value !== 'object') return measure(value, room, depth, site);
    return site.inner.visit(value, room, depth, site.inner);
  } catch (error) {
    throw within(error, container, step);
  }
}

function within(error: unknown, container: object, step: Step): unknown {
  if (error instanceof UnsupportedValue) error.within(container, step);
  return error;
}

function measureArray(array: unknown[], room: number, depth: number, site: Place): number {
  if (array.length > room) throw new OutOfRoom();
  if (looksNumeric(array) && holdsOnlyNumbers(array)) return 1 + 8 * array.length;
  const code = site?.learnArray();
  if (code) return code.handle(array, room, depth);
  let size = 1;
  for (let i = 0; i < array.length; i++) size += measureAt(array, i, elementAt(array, i), room - size, depth, site);
  return size;
}

function measureMap(map: Map<unknown, unknown>, room: number, depth: number, site: Place): number {
  let size = 1;
  let step = 0;
  for (const entry of map) {
    size += measureAt(map, step++, entry[0], room - size, depth, site);
    size += measureAt(map, step++, entry[1], room - size, depth, site);
  }
  return size;
}

function measureSet(set: Set<unknown>, room: number, depth: number, site: Place): number {
  let size = 1;
  let step = 0;
  for (const member of set) size += measureAt(set, step++, member, room - size, depth, site);
  return size;
}

function measureObject(object: Properties, room: number, depth: number, site: Place): number {
  const code = site?.learnObject(object);
  if (code) return code.handle(object, room, depth);
  let size = 1;
  for (const key of Object.keys(object)) {
    size += measureText(key, site);
    size += measureAt(object, key, object[key], room - size, depth, site);
  }
  return size;
}

function memberCode(container: string, step: string, site: string, source: Source): string {
  return lines(
    "if (typeof value === 'string') size += 1 + value.length;",
    "else if (typeof value === 'number') size += 8;",
    "else if (typeof value === 'boolean' || value === null) size += 1;",
    `else try { size += ${site}.visit(value, room - size, depth, ${site}); }`,
    `catch (error) { throw ${source.bind('within', within)}(error, ${container}, ${step}); }`,
  );
}

const MEASURING: Walk<number, number> = {
  general: measure,
  context: 'room',
  shapeCode: ({ keys }, members, source) =>
    lines(
      `if (room < 0) throw new ${source.bind('OutOfRoom', OutOfRoom)}();`,
      `let value, size = ${keys.reduce((size, key) => size + 1 + key.length, 1)};`,
      ...keys.map((key, index) =>
        lines(`value = object[${quote(key)}];`, memberCode('object', quote(key), members[index], source)),
      ),
      'return size;',
    ),
  arrayCode: (elements, source) =>
    lines(
      `if (array.length > room) throw new ${source.bind('OutOfRoom', OutOfRoom)}();`,
      'let size = 1;',
      block('for (let i = 0; i < array.length; i++)', elementCode(source), memberCode('array', 'i', elements, source)),
      'return size;',
    ),
};
