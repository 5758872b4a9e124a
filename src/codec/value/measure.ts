import { bigintBytes } from '../bigint-bytes.js';
import { block, quote, Source } from '../source.js';
import { elementAt, kindOf, type Properties } from './kind.js';
import { holdsOnlyNumbers, looksNumeric } from './number-arrays.js';
import { expectedShape, hotShape, ROOT, type Shape, type Site } from './shapes.js';
import { deeper, type Step, UnsupportedValue } from './unsupported.js';

/** Ends the walk at the size limit. It gathers its path too, because a cycle can get there before it gets too deep. */
class OutOfRoom extends UnsupportedValue {
  constructor() {
    super('too much');
  }
}

/**
 * Checks a value and returns its size, or any number over `maxBytes` if it is larger than that.
 * Text counts in UTF-8 bytes if `exact`, and otherwise in UTF-16 units.
 */
export function measureValue(value: unknown, maxBytes: number, exact: boolean): number {
  try {
    return measure(value, maxBytes, exact, 0, ROOT);
  } catch (error) {
    if (error instanceof OutOfRoom && !error.isCircular) return maxBytes + 1;
    throw error instanceof UnsupportedValue ? error.located() : error;
  }
}

/** `room` is what is left of the limit. */
function measure(value: unknown, room: number, exact: boolean, depth: number, site: Site): number {
  if (room < 0) throw new OutOfRoom();
  if (typeof value === 'number') return 8;
  if (typeof value === 'string') return measureText(value, exact);
  if (typeof value === 'boolean' || value === null || value === undefined) return 1;
  if (typeof value === 'bigint') return bigintBytes(value);
  const shape = exact ? null : expectedShape(value, site);
  if (shape !== null) return measureShaped(shape, value as Properties, room, deeper(depth));
  switch (kindOf(value)) {
    case 'object':
    case 'bare':
      return measureObject(value as Properties, room, exact, deeper(depth), site);
    case 'array':
      return measureArray(value as unknown[], room, exact, deeper(depth), site);
    case 'map':
      return measureMap(value as Map<unknown, unknown>, room, exact, deeper(depth), site);
    case 'set':
      return measureSet(value as Set<unknown>, room, exact, deeper(depth), site);
    case 'date':
      return 8;
    case 'buffer':
    case 'bytes':
      return 1 + (value as Uint8Array).length;
  }
}

function measureText(text: string, exact: boolean): number {
  return 1 + (exact ? Buffer.byteLength(text) : text.length);
}

function measureAt(
  container: object,
  step: Step,
  value: unknown,
  room: number,
  exact: boolean,
  depth: number,
  site: Site,
): number {
  try {
    return measure(value, room, exact, depth, site);
  } catch (error) {
    if (error instanceof UnsupportedValue) error.within(container, step);
    throw error;
  }
}

function measureArray(array: unknown[], room: number, exact: boolean, depth: number, site: Site): number {
  if (array.length > room) throw new OutOfRoom();
  if (looksNumeric(array) && holdsOnlyNumbers(array)) return 1 + 8 * array.length;
  let size = 1;
  for (let i = 0; i < array.length; i++)
    size += measureAt(array, i, elementAt(array, i), room - size, exact, depth, site);
  return size;
}

function measureMap(map: Map<unknown, unknown>, room: number, exact: boolean, depth: number, site: Site): number {
  let size = 1;
  let step = 0;
  for (const [key, value] of map) {
    size += measureAt(map, step++, key, room - size, exact, depth, site);
    size += measureAt(map, step++, value, room - size, exact, depth, site);
  }
  return size;
}

function measureSet(set: Set<unknown>, room: number, exact: boolean, depth: number, site: Site): number {
  let size = 1;
  let step = 0;
  for (const member of set) size += measureAt(set, step++, member, room - size, exact, depth, site);
  return size;
}

function measureObject(object: Properties, room: number, exact: boolean, depth: number, site: Site): number {
  const keys = Object.keys(object);
  const shape = exact ? null : hotShape(keys, site);
  if (shape !== null) return measureShaped(shape, object, room, depth);
  let size = 1;
  for (const key of keys) {
    size += measureText(key, exact);
    size += measureAt(object, key, object[key], room - size, exact, depth, site);
  }
  return size;
}

function measureShaped(shape: Shape, object: Properties, room: number, depth: number): number {
  shape.measure ??= compileMeasure(shape);
  return shape.measure(object, room, depth);
}

/** Counts text in UTF-16 units only. An exact count is rare, and takes the loop. */
function compileMeasure({ keys, sites }: Shape): NonNullable<Shape['measure']> {
  const source = new Source();
  const rest = source.bind('measureAt', measureAt);
  return source.compile(
    block(
      'return (object, room, depth) =>',
      `let value, size = ${keys.reduce((size, key) => size + measureText(key, false), 1)};`,
      ...keys.flatMap((key, index) => [
        `value = object[${quote(key)}];`,
        `size += typeof value === 'number' ? 8 : typeof value === 'string' ? 1 + value.length : typeof value === 'boolean' ? 1 : ${rest}(object, ${quote(key)}, value, room - size, false, depth, ${source.bind('site', sites[index])});`,
      ]),
      'return size;',
    ),
  );
}
