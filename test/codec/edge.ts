import * as fc from 'fast-check';
import { expect } from 'vitest';
import { memoryOf } from '../../src/codec/batch-layout.js';
import { BatchReader } from '../../src/codec/batch-reader.js';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { value } from '../../src/codec/fields.js';
import { parseFields } from '../../src/codec/schema.js';
import { block, lines, Source } from '../../src/codec/source.js';
import { TupleCode } from '../../src/codec/tuple-code.js';

fc.configureGlobal({ seed: 20_011, numRuns: 200 });

/** A stream's generated code, put together as the edges of a topology put it together. */
export function edgeOf(fields, maxBytes = 16 * 1024 * 1024) {
  const source = new Source();
  const code = new TupleCode(Array.isArray(fields) ? fields : parseFields(fields, 'test'), source);
  const take = code.take('bolt "test"', maxBytes);
  const { write, read, share, copy, size } = source.compile<Record<string, (...parameters: unknown[]) => never>>(
    lines(
      block('function write(writer, tuple)', take, code.write()),
      block('function read(reader)', `return ${code.read()};`),
      block('function share(tuple)', take, `return ${code.build('share')};`),
      block('function copy(tuple)', take, `return ${code.build('copy')};`),
      block('function size(tuple)', take, 'return size;'),
      'return { write, read, share, copy, size };',
    ),
  );

  function readAll(reader, count) {
    const tuples = Array.from({ length: count }, () => read(reader));
    if (!reader.isDone) throw new Error('The batch holds more than was read');
    return tuples;
  }

  /** Through one batch. If `moveBefore` is an index, the batch moves just before that tuple is read. */
  function send(tuples, { offset = 0, moveBefore = tuples.length, newOffset = 0 } = {}) {
    const writer = new BatchWriter();
    for (const tuple of tuples) write(writer, tuple);
    const reader = new BatchReader();
    const first = place(writer, offset);
    reader.open(first, offset);
    const early = tuples.slice(0, moveBefore).map(() => read(reader));
    reader.moveTo(place(writer, newOffset), newOffset - offset);
    first.bytes.fill(0xaa);
    return [...early, ...readAll(reader, tuples.length - early.length)];
  }

  /** Empties `writer`, which holds `count` tuples, and reads them. */
  function flush(writer, count, reader = new BatchReader()) {
    reader.open(place(writer, 0), 0);
    writer.reset();
    return readAll(reader, count);
  }

  /** The three ways in which a tuple can reach its receiver. */
  const routes = [(tuple) => send([tuple])[0], share, copy];
  return { write, share, copy, size, send, flush, routes };
}

export const valueEdge = (maxBytes?: number) => edgeOf({ x: value() }, maxBytes);

/** A copy of the batch in shared memory, as a ring would hold it. */
function place(writer, offset) {
  const memory = memoryOf(Buffer.from(new SharedArrayBuffer(offset + writer.seal())));
  writer.copyTo(memory, offset);
  return memory;
}

/** Matches a WaterspoutError. */
export function refusal(code, text) {
  return expect.objectContaining({ code, message: expect.stringContaining(text) });
}
