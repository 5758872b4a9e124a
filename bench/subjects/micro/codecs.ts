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
  /** One `value` field of that data, in place of three scalars. */
  readonly nested: keyof typeof VALUES | null;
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

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

const VALUES = {
  'a nested value': ({ name, id, level }) => ({
    id,
    user: { name, active: id % 2 === 0 },
    tags: ['new', name],
    position: [level, -level],
  }),
  'a log record with optional keys': ({ name, id, level }) => ({
    time: 1.7e12 + id,
    message: ['request completed', 'cache miss', 'the upstream server closed the connection'][id % 3],
    ...(id % 5 === 0 && { error: { code: 'ECONNRESET', retry: null } }),
    request: { method: id % 4 ? 'GET' : 'POST', status: 200 + (id % 7), ...(id % 3 === 0 && { user: name }) },
    elapsed: level,
  }),
  'a polygon and its readings': ({ name, id, level }) => ({
    name,
    corners: times(3 + (id % 6), (index) => [level + index / 7, level - index / 3]),
    readings: times(16, (index) => level * index + 0.5),
  }),
  'a tree': ({ name, id }) => {
    const node = (depth: number): object => ({
      name,
      depth,
      children: times(depth && 1 + (id % 3), () => node(depth - 1)),
    });
    return node(2);
  },
} satisfies Record<string, (sample: Sample) => object>;

export function measure({ subject, characters, nested }: CodecParams) {
  const sampleOf = sampleMaker({ characters });
  const tuples = Array.from({ length: BATCH }, (_, id) =>
    nested ? { event: VALUES[nested](sampleOf(id)) } : sampleOf(id),
  );
  const roundTrip: RoundTrip = CODECS[subject](nested ? { event: value() } : SAMPLE_FIELDS);
  let arrived: unknown;
  const { rate } = microRate(BATCH, () => {
    arrived = roundTrip(tuples);
  });
  assert.deepEqual(arrived, tuples);
  return { rate };
}
