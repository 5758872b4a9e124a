// Python, Ruby and Java tell 1.0 from 1, and JavaScript does not.

import { MAX_NESTING, nestedTooDeeply } from './serializer.js';

/** A float whose value is whole. Every other float is a plain number, as is every integer that is safe. */
export class WholeFloat {
  constructor(readonly value: number) {}
}

export function float(value: number): number | WholeFloat {
  return Number.isInteger(value) ? new WholeFloat(value) : value;
}

export function integer(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

type Numeric = number | bigint | WholeFloat;

/** A copy of `value` with its numbers replaced, in a fixed order. */
function mapNumbers(value: unknown, replace: (number: Numeric) => unknown, depth = 0): unknown {
  if (typeof value === 'number' || typeof value === 'bigint' || value instanceof WholeFloat) return replace(value);
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  if (depth === MAX_NESTING) throw nestedTooDeeply();
  const inner = (item: unknown) => mapNumbers(item, replace, depth + 1);
  if (Array.isArray(value)) return value.map(inner);
  if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [inner(key), inner(item)]));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
}

/** Makes every whole float a number. `floats` lists which of the numbers they were, such as "0,3". */
export function unwrapFloats(values: readonly unknown[]): { values: readonly unknown[]; floats: string | null } {
  if (values.every((value) => typeof value !== 'object')) return { values, floats: null };
  const places: number[] = [];
  let place = -1;
  const plain = mapNumbers(values, (number) => {
    place++;
    if (!(number instanceof WholeFloat)) return number;
    places.push(place);
    return number.value;
  });
  return { values: plain as unknown[], floats: places.length > 0 ? places.join() : null };
}

export function wrapFloats(values: readonly unknown[], floats: string): unknown[] {
  const places = new Set(floats.split(',').map(Number));
  let place = 0;
  return mapNumbers(values, (number) => (places.has(place++) ? float(Number(number)) : number)) as unknown[];
}
