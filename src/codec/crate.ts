// Tuples of any streams in one buffer, for a rebalance to carry. They are taken out in the order in which they went in.

import { memoryOf } from './batch-layout.js';
import { BatchReader } from './batch-reader.js';
import { BatchWriter } from './batch-writer.js';
import type { Schema } from './schema.js';
import { block, lines, Source } from './source.js';
import { TupleCode } from './tuple-code.js';

interface Code {
  write(writer: BatchWriter, tuple: unknown): void;
  read(reader: BatchReader): unknown;
}

const codes = new WeakMap<Schema, Code>();

const codeOf = (schema: Schema): Code => codes.getOrInsertComputed(schema, compileCode);

function compileCode(schema: Schema): Code {
  const source = new Source();
  const tuples = new TupleCode(schema, source);
  const write = block('function write(writer, tuple)', tuples.take('The tuple', Infinity), tuples.write());
  return source.compile<Code>(lines(write, `return { write, read: (reader) => (${tuples.read()}) };`));
}

export class Crate {
  private readonly writer = new BatchWriter();

  add(schema: Schema, tuple: unknown): void {
    codeOf(schema).write(this.writer, tuple);
  }

  seal(): Uint8Array {
    const bytes = Buffer.allocUnsafeSlow(this.writer.seal());
    this.writer.copyTo(memoryOf(bytes), 0);
    return bytes;
  }
}

/** Returns the way to take out the next tuple. */
export function openCrate(bytes: Uint8Array): (schema: Schema) => unknown {
  const reader = new BatchReader();
  reader.open(memoryOf(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)), 0);
  return (schema) => codeOf(schema).read(reader);
}
