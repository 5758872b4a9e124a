// Long arrays of numbers have loops of their own, and travel without a tag for each element. V8 stores such an array
// unboxed, but an `array[i]` that has also met other arrays converts it, which is slow and triples its memory.

import type { BatchReader } from '../batch-reader.js';
import type { BatchWriter } from '../batch-writer.js';
import { INT32_ARRAY, NUMBER_ARRAY } from './tags.js';

const HEAD_BYTES = 5;
/** A shorter array is not worth the look at its first element. */
const MIN_LENGTH = 8;

/** `at` converts nothing, but is too slow to call for every element. */
export function looksNumeric(array: readonly unknown[]): boolean {
  return array.length >= MIN_LENGTH && typeof Array.prototype.at.call(array, 0) === 'number';
}

/** The opposite, for generated code that has an `array[i]` of its own. */
export const notNumericCode = `(array.length < ${MIN_LENGTH} || typeof array[0] !== 'number')`;

export function holdsOnlyNumbers(array: readonly unknown[]): boolean {
  for (let i = 0; i < array.length; i++) if (typeof array[i] !== 'number') return false;
  return true;
}

/** Writes nothing and returns false unless `array` holds only numbers. */
export function tryWriteNumbers(writer: BatchWriter, array: readonly unknown[]): boolean {
  const start = writer.at;
  if (tryInt32s(writer, array, array.length)) return true;
  writer.at = start;
  if (tryNumbers(writer, array, array.length)) return true;
  writer.at = start;
  return false;
}

/** -0 is not. */
export function isInt32(value: number): boolean {
  return (value | 0) === value && (value !== 0 || 1 / value > 0);
}

/** Returns where the elements go. */
function begin(writer: BatchWriter, tag: number, count: number, elementBytes: number): number {
  const at = writer.reserve(HEAD_BYTES + count * elementBytes);
  writer.bytes[at] = tag;
  writer.view.setInt32(at + 1, count, true);
  return at + HEAD_BYTES;
}

function tryInt32s(writer: BatchWriter, array: readonly unknown[], count: number): boolean {
  const at = begin(writer, INT32_ARRAY, count, 4);
  const view = writer.view;
  for (let i = 0; i < count; i++) {
    const element = array[i];
    if (typeof element !== 'number' || !isInt32(element)) return false;
    view.setInt32(at + i * 4, element, true);
  }
  return true;
}

function tryNumbers(writer: BatchWriter, array: readonly unknown[], count: number): boolean {
  const at = begin(writer, NUMBER_ARRAY, count, 8);
  const view = writer.view;
  for (let i = 0; i < count; i++) {
    const element = array[i];
    if (typeof element !== 'number') return false;
    view.setFloat64(at + i * 8, element, true);
  }
  return true;
}

export function readInt32Array(reader: BatchReader): number[] {
  const array = new Array<number>(reader.count());
  for (let i = 0; i < array.length; i++) array[i] = reader.int32();
  return array;
}

export function readNumberArray(reader: BatchReader): number[] {
  const array = new Array<number>(reader.count());
  for (let i = 0; i < array.length; i++) array[i] = reader.number();
  return array;
}
