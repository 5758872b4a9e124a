// The two hot paths of a channel, generated for its fields. A frame is one batch of tuples, with nothing between them.

import { WaterspoutError } from '../base/errors.js';
import { messageOf } from '../base/preview.js';
import type { BatchReader } from '../codec/batch-reader.js';
import type { BatchWriter } from '../codec/batch-writer.js';
import type { Schema } from '../codec/schema.js';
import { block, lines, Source } from '../codec/source.js';
import { TupleCode } from '../codec/tuple-code.js';

/** The slow half of `offer`. */
export interface Gate {
  readonly writer: BatchWriter;
  /** The size of the batch at which `reached` is due, or 0 if no batch has begun. */
  readonly limit: number;
  tryBegin(): boolean;
  reached(): void;
}

export function compileOffer(schema: Schema, maxTupleBytes: number, gate: Gate): (tuple: unknown) => boolean {
  const source = new Source();
  const code = new TupleCode(schema, source);
  const mayHaveBlocks = schema.some(({ kind }) => kind === 'bytes' || kind === 'value' || kind === 'flatbuffer');
  source.bind('gate', gate);
  source.bind('writer', gate.writer);
  return source.compile(
    block(
      'return function offer(tuple)',
      code.take('The channel', maxTupleBytes),
      'if (gate.limit === 0 && !gate.tryBegin()) return false;',
      // A tuple with no fields must take some room, or nobody could count them.
      schema.length === 0 ? 'writer.byte(0);' : code.write(),
      `if (writer.${mayHaveBlocks ? 'weight' : 'size'} >= gate.limit) gate.reached();`,
      'return true;',
    ),
  );
}

export type Handler<T> = (tuple: T, endOfBatch: boolean) => unknown;

export interface Decoder<T> {
  read(): T;
  /** Hands over the rest of the batch, but no more than `most` tuples. It stops at a promise, and returns that. */
  deliver(handler: Handler<T>, most: number): PromiseLike<unknown> | null;
}

export function compileDecoder<T>(schema: Schema, reader: BatchReader): Decoder<T> {
  const source = new Source();
  const tuple = new TupleCode(schema, source).read();
  source.bind('reader', reader);
  source.bind('malformed', malformed);
  return source.compile(
    lines(
      block(
        'function read()',
        block(
          'try',
          schema.length === 0 && 'reader.byte();',
          `const tuple = ${tuple};`,
          'reader.checkBounds();',
          'return tuple;',
        ),
        block('catch (error)', 'throw malformed(error);'),
      ),
      block(
        'function deliver(handler, most)',
        block(
          'do',
          'const result = handler(read(), reader.isDone);',
          "if (typeof result === 'object' && typeof result?.then === 'function') return result;",
        ),
        'while (--most > 0 && !reader.isDone);',
        'return null;',
      ),
      'return { read, deliver };',
    ),
  );
}

export function malformed(cause: unknown): WaterspoutError {
  return new WaterspoutError('FAILED', `The channel's writer sent a malformed batch: ${messageOf(cause)}`, { cause });
}
