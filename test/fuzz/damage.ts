// Ways to spoil a valid input. They are plain data, so that fast-check can shrink them.

import * as fc from 'fast-check';

const MOST_REPEATED_BYTES = 128 * 1024;
/** Lengths and counts that are just in or out of some range. */
const EDGES = [0, 1, -1, -2, -8, 127, 128, 255, 256, 4096, 32_767, 65_535, 2 ** 24, 2 ** 30, 2 ** 31 - 1, -(2 ** 31)];

const place = fc.nat();
const span = fc.oneof(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 200 }));
const edit = (kind, ...parameters) => fc.tuple(fc.constant(kind), place, ...parameters);

export function damageWith(tokens: readonly string[]) {
  const token = fc.constantFrom('\0', '\xff\xff\xff\xff\x7f', ...tokens);
  const common = fc.oneof(
    edit('set', fc.nat(255)),
    edit('flip', fc.nat(7)),
    edit('add', fc.integer({ min: -8, max: 8 })),
    edit('integer', fc.constantFrom(...EDGES), fc.constantFrom(1, 2, 4), fc.boolean()),
    edit('overwrite', token),
    edit('insert', token, fc.integer({ min: 1, max: 3 })),
    edit('copy', place, span),
    edit('remove', span),
    edit('cut'),
  );
  // These make the deep nesting and the long runs in which a parser's stack or time gives out.
  const times = fc.nat(16).map((doublings) => 2 ** doublings);
  const long = fc.oneof(edit('insert', token, times), edit('repeat', span, times));
  const any = fc.oneof({ arbitrary: common, weight: 100 }, { arbitrary: long, weight: 1 });
  return fc.array(any, { minLength: 1, maxLength: 3 });
}

const splice = (bytes, at, removed, added) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
const overwrite = (bytes, at, added) => splice(bytes, at, added.length, added);
const repeated = (piece, times) => Buffer.alloc(Math.min(piece.length * times, MOST_REPEATED_BYTES), piece);

const EDITS = {
  set: (bytes, at, byte) => overwrite(bytes, at, [byte]),
  flip: (bytes, at, bit) => overwrite(bytes, at, [bytes[at] ^ (1 << bit)]),
  add: (bytes, at, step) => overwrite(bytes, at, [bytes[at] + step]),
  integer(bytes, at, value, width, isBigEndian) {
    const word = Array.from({ length: width }, (_, index) => value >> (8 * index));
    return overwrite(bytes, at, isBigEndian ? word.reverse() : word);
  },
  overwrite: (bytes, at, token) => overwrite(bytes, at, Buffer.from(token, 'latin1')),
  insert: (bytes, at, token, times) => splice(bytes, at, 0, repeated(Buffer.from(token, 'latin1'), times)),
  copy: (bytes, at, from, length) => overwrite(bytes, at, bytes.subarray(from % bytes.length).subarray(0, length)),
  remove: (bytes, at, length) => splice(bytes, at, length, []),
  cut: (bytes, at) => Buffer.from(bytes.subarray(0, at)),
  repeat: (bytes, at, length, times) => splice(bytes, at, 0, repeated(bytes.subarray(at, at + length), times)),
};

export function damaged(valid: Buffer, edits): Buffer {
  return edits.reduce(
    (bytes, [kind, at, ...rest]) => (bytes.length === 0 ? bytes : EDITS[kind](bytes, at % bytes.length, ...rest)),
    valid,
  );
}

/** The size of the pieces in which a stream arrives. */
export const chunkBytes = fc.constantFrom(1, 2, 3, 7, 64, 1000, 65_536);

export function* chunksOf(bytes: Buffer, length: number): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += length) yield bytes.subarray(at, at + length);
}
