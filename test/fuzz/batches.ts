// A batch as a channel's listener takes it from a stranger.

import type * as fc from 'fast-check';
import { compileDecoder, compileOffer, malformed } from '../../src/channel/code.js';
import { memoryOf, ROW_BYTES_AT, ROWS_AT } from '../../src/codec/batch-layout.js';
import { BatchReader } from '../../src/codec/batch-reader.js';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { parseFields } from '../../src/codec/schema.js';
import { expectSame } from '../codec/arbitraries.js';
import type { Target } from './fuzz.js';

const MARGIN_BYTES = 64;

export function batchTarget(fields, samples: fc.Arbitrary<object[]>, tokens: string[]): Target<object[]> {
  const schema = parseFields(fields, 'The fuzzer');
  const [writer, reader] = [new BatchWriter(), new BatchReader()];
  const offer = compileOffer(schema, 2 ** 24, { writer, limit: Infinity, tryBegin: () => true, reached() {} });
  const decoder = compileDecoder(schema, reader);

  /** In a ring, other frames lie on both sides of it. */
  function readAmong(filler: number, batch: Buffer): unknown[] {
    const margin = Buffer.alloc(MARGIN_BYTES, filler);
    try {
      reader.open(memoryOf(Buffer.concat([margin, batch, margin])), MARGIN_BYTES);
      reader.checkHeader(MARGIN_BYTES + batch.length);
    } catch (error) {
      throw malformed(error);
    }
    const tuples = [];
    decoder.deliver((tuple) => tuples.push(tuple), Infinity);
    return tuples;
  }

  let validBytes = 0;
  return {
    samples,
    tokens,
    write(tuples) {
      writer.reset();
      for (const tuple of tuples) offer(tuple);
      validBytes = writer.seal();
      const memory = memoryOf(Buffer.alloc(validBytes));
      writer.copyTo(memory, 0);
      return memory.bytes;
    },
    read(batch) {
      // Otherwise no batch of another length would get past its header.
      if (batch.length >= ROWS_AT)
        batch.writeInt32LE((batch.readInt32LE(ROW_BYTES_AT) + batch.length - validBytes) | 0, ROW_BYTES_AT);
      const tuples = readAmong(0, batch);
      // Nothing may come from beyond the batch. A long one may be nested too deeply to compare.
      if (batch.length < 2000) expectSame(readAmong(0x41, batch), tuples);
      return tuples;
    },
    expected: (tuples) => tuples,
    isRefusal: ({ code, message }) => code === 'FAILED' && message.includes('sent a malformed batch'),
  };
}
