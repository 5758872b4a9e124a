// A batch of tuples into bytes and back. The peers take the whole batch as one array, which is their fastest way.

import assert from 'node:assert/strict';
import { deserialize, serialize } from 'node:v8';
import { Packr } from 'msgpackr';
import { memoryOf } from '../../../src/codec/batch-layout.js';
import { BatchReader } from '../../../src/codec/batch-reader.js';
import { BatchWriter } from '../../../src/codec/batch-writer.js';
import { type Fields, value } from '../../../src/codec/fields.js';
import { parseFields } from '../../../src/codec/schema.js';
import { block, lines, Source } from '../../../src/codec/source.js';
import { TupleCode } from '../../../src/codec/tuple-code.js';
import { microRate } from '../shared/micro-rate.js';
import { SAMPLE_FIELDS, type Sample, sampleMaker } from '../shared/samples.js';

export interface CodecParams {
  readonly subject: keyof typeof CODECS;
  readonly characters: number;
  /** One `value` field of nested data, in place of three scalars. */
  readonly nested: boolean;
}

type RoundTrip = (tuples: readonly object[]) => unknown;

const BATCH = 256;
const MAX_BYTES = 2 ** 20;

/** The generated check, encoder and decoder, through shared memory as on an edge between threads. */
function generated(fields: Fields): RoundTrip {
  const source = new Source();
  const code = new TupleCode(parseFields(fields, 'bench'), source);
  const { write, read } = source.compile<{
    write(writer: BatchWriter, tuple: object): void;
    read(reader: BatchReader): object;
  }>(
    lines(
      block('function write(writer, tuple)', code.take('bench', MAX_BYTES), code.write()),
      `return { write, read: (reader) => (${code.read()}) };`,
    ),
  );
  const memory = memoryOf(Buffer.from(new SharedArrayBuffer(MAX_BYTES)));
  const writer = new BatchWriter();
  const reader = new BatchReader();
  return (tuples) => {
    for (const tuple of tuples) write(writer, tuple);
    writer.seal();
    writer.copyTo(memory, 0);
    writer.reset();
    reader.open(memory, 0);
    const arrived: object[] = [];
    while (!reader.isDone) arrived.push(read(reader));
    return arrived;
  };
}

const CODECS = {
  waterspout: generated,
  JSON: () => (tuples) => JSON.parse(Buffer.from(JSON.stringify(tuples)).toString()),
  'v8.serialize': () => (tuples) => deserialize(serialize(tuples)),
  msgpackr() {
    // Shared structures let it compile each shape once. Its `bundleStrings` is slower here.
    const packr = new Packr({ structures: [] });
    return (tuples) => packr.unpack(packr.pack(tuples));
  },
} satisfies Record<string, (fields: Fields) => RoundTrip>;

function nest({ name, id, level }: Sample): object {
  return { event: { id, user: { name, active: id % 2 === 0 }, tags: ['new', name], position: [level, -level] } };
}

export function measure({ subject, characters, nested }: CodecParams) {
  const sampleOf = sampleMaker({ characters });
  const tuples = Array.from({ length: BATCH }, (_, id) => (nested ? nest(sampleOf(id)) : sampleOf(id)));
  const roundTrip: RoundTrip = CODECS[subject](nested ? { event: value() } : SAMPLE_FIELDS);
  let arrived: unknown;
  const { rate } = microRate(BATCH, () => {
    arrived = roundTrip(tuples);
  });
  assert.deepEqual(arrived, tuples);
  return { rate };
}
