// Long ordinary bytes, which are copied once into a block that the receiver then owns.

import { expect, test } from 'vitest';
import { ROWS_AT } from '../../src/codec/batch-layout.js';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { value } from '../../src/codec/fields.js';
import { SMALLEST_PARCEL_BYTES } from '../../src/codec/loans.js';
import { edgeOf } from '../codec/edge.js';
import { collectAndFinalize } from '../support/resources.mjs';
import { ends } from './ends.js';
import { isFilled, liveMebibytes, MIB } from './memory.mjs';

const edge = edgeOf({ payload: 'bytes' });

/** What each reader makes of the writer's one tuple. */
function readEach(writer, readers) {
  const rows = Buffer.from(writer.bytes.subarray(ROWS_AT, writer.at));
  writer.seal();
  return readers.map((reader) => {
    const again = new BatchWriter();
    const at = again.reserve(rows.length);
    rows.copy(again.bytes, at);
    return edge.flush(again, 1, reader)[0].payload;
  });
}

test('they take no room in the batch, are charged in full, and arrive as they were when written', () => {
  const { writer, reader } = ends();
  const both = edgeOf({ field: 'bytes', inside: value() });
  const source = Buffer.alloc(MIB + 3, 7);
  const plain = new Uint8Array(new SharedArrayBuffer(SMALLEST_PARCEL_BYTES)).fill(8);
  both.write(writer, { field: source.subarray(3), inside: [plain] });
  expect([writer.size < 100, writer.loans.chargedBytes]).toEqual([true, MIB + plain.length]);
  for (const bytes of [source, plain]) bytes.fill(0);
  const [{ field, inside }] = both.flush(writer, 1, reader);
  expect(reader.chargedBytes).toBe(MIB + plain.length);
  expect([field.constructor, field.buffer.byteLength, isFilled(field, 7)]).toEqual([Buffer, MIB, true]);
  expect([inside[0].constructor, inside[0].length, inside[0].every((byte) => byte === 8)]).toEqual([
    Uint8Array,
    plain.length,
    true,
  ]);
});

test('what has arrived is ordinary bytes, and so is copied when it is sent on', () => {
  const { writer, reader } = ends();
  const pass = (payload) => {
    edge.write(writer, { payload });
    return edge.flush(writer, 1, reader)[0].payload;
  };
  const first = pass(Buffer.alloc(MIB, 1));
  const copies = [pass(first), edge.copy({ payload: first }).payload];
  first.fill(2);
  expect(copies.map((copy) => isFilled(copy, 1))).toEqual([true, true]);
});

test.each([
  [true, true, true],
  [true, false, true],
])('each reader gets its own, whether all have come or not: %s %s %s', async (...haveCome) => {
  const { writer, readers } = ends(haveCome);
  edge.write(writer, { payload: Buffer.alloc(MIB, 5) });
  const copies = readEach(writer, readers);
  copies[0].fill(6);
  expect(copies.map((copy) => isFilled(copy, 5))).toEqual([false, true, true]);
  copies.length = 0;
  await collectAndFinalize();
  expect(liveMebibytes()).toBe(0);
});

test('those of a batch that is dropped, or whose receiver goes, are freed', async () => {
  const { writer, reader } = ends();
  await collectAndFinalize();
  for (const drop of [() => writer.reset(), () => writer.seal() && reader.escrow.abandon()]) {
    edge.write(writer, { payload: Buffer.alloc(MIB) });
    expect(liveMebibytes()).toBe(1);
    drop();
    await collectAndFinalize();
    expect(liveMebibytes()).toBe(0);
  }
});

test('a parcel is refused where no memory is shared', () => {
  const { writer } = ends();
  edge.write(writer, { payload: Buffer.alloc(MIB) });
  expect(() => edge.flush(writer, 1)).toThrow('not sent with it');
});
