import type { Schema } from './schema.js';
import { block, lines, Source } from './source.js';
import { TupleCode } from './tuple-code.js';

/** Checks a tuple as `emit` would, and returns its size. */
export type Measure = (tuple: unknown) => number;

/** `where` names the stream in errors. */
export function compileMeasure(schema: Schema, where: string, maxBytes: number): Measure {
  const source = new Source();
  const take = new TupleCode(schema, source).take(where, maxBytes);
  return source.compile(lines(block('function measure(tuple)', take, 'return size;'), 'return measure;'));
}
