import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ROWS_AT } from '../../src/codec/batch-layout.js';
import { BatchReader } from '../../src/codec/batch-reader.js';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { value } from '../../src/codec/fields.js';
import { allocate } from '../../src/link/allocate.js';
import { edgeOf } from '../codec/edge.js';
import { collectAndFinalize } from '../support/resources.mjs';
import { ends } from './ends.js';
import { liveMebibytes, MIB } from './memory.mjs';

const edge = edgeOf({ payload: 'bytes' });

test('a write that is rewound, or a batch that is dropped, holds nothing and is charged nothing', async () => {
  const { writer, reader } = ends();
  const withValue = edgeOf({ payload: 'bytes', extra: value() });
  let readings = 0;
  const extra = {
    get fickle() {
      if (readings++ > 0) throw new Error('Not twice');
      return 1;
    },
  };
  withValue.write(writer, { payload: allocate(MIB), extra: 1 });
  const { weight } = writer;
  expect(() => withValue.write(writer, { payload: allocate(2 * MIB), extra })).toThrow('Not twice');
  await collectAndFinalize();
  expect([writer.weight, liveMebibytes()]).toEqual([weight, 1]);
  writer.reset();
  await collectAndFinalize();
  expect([writer.weight, liveMebibytes()]).toEqual([ROWS_AT, 0]);
  // The receiver's end has been there throughout, so it was not its going that freed them.
  expect(reader.escrow.withdraw(0)).toBeNull();
});

test('a block that comes back after a collection keeps its view for a while, and no longer', async () => {
  const { writer, reader } = ends();
  const escrow = reader.escrow;
  // On one thread the receiver would get the sender's view, so this one makes its own, as another thread does.
  reader.escrow = { withdraw: (id) => escrow.withdraw(id).slice(0) };
  const payload = allocate(100);
  const visit = () => {
    edge.write(writer, { payload });
    return new WeakRef(edge.flush(writer, 1, reader)[0].payload.buffer);
  };
  const views = [visit(), visit()];
  const kept = async () => {
    await sleep(0);
    await collectAndFinalize();
    return views.map((view) => view.deref() !== undefined);
  };
  expect(await kept()).toEqual([false, true]);
  await vi.waitFor(async () => expect(await kept()).toEqual([false, false]), { timeout: 20_000, interval: 300 });
});

test('a block is charged whole and once, and the receiver sees the same charge', () => {
  const { writer, reader } = ends();
  const block = allocate(MIB);
  for (const payload of [block.subarray(0, 1), block]) edge.write(writer, { payload });
  expect(writer.loans.chargedBytes).toBe(MIB / 16);
  edge.flush(writer, 2, reader);
  expect([writer.loans.chargedBytes, reader.chargedBytes]).toEqual([0, MIB / 16]);
});

test('the bytes themselves travel where the two ends share no memory', () => {
  const payload = allocate(100).fill(3);
  const [received] = edge.send([{ payload }]);
  payload.fill(4);
  expect(received.payload).toEqual(Buffer.alloc(100, 3));
});

test('a handle is refused where no memory is shared, on another link, and a second time', () => {
  const { writer, reader } = ends();
  const payload = allocate(8);
  edge.write(writer, { payload });
  const batch = Buffer.from(writer.bytes.subarray(ROWS_AT, writer.at));
  const replay = (to) => {
    const forger = new BatchWriter();
    batch.copy(forger.bytes, forger.reserve(batch.length));
    return () => edge.flush(forger, 1, to);
  };
  expect(replay(new BatchReader())).toThrow('not sent with it');
  expect(replay(ends().reader)).toThrow('not sent with it');
  expect(edge.flush(writer, 1, reader)[0].payload.buffer).toBe(payload.buffer);
  expect(replay(reader)).toThrow('not sent with it');
});

test('a damaged handle throws, or gives a view within its own block', async () => {
  const payload = allocate(64);
  await fc.assert(
    fc.property(fc.integer({ min: 4, max: 19 }), fc.nat(255), (at, byte) => {
      const { writer, reader } = ends();
      edge.write(writer, { payload });
      writer.bytes[ROWS_AT + at] = byte;
      let received = null;
      try {
        [{ payload: received }] = edge.flush(writer, 1, reader);
      } catch (error) {
        expect(error.name).toBe('RangeError');
      }
      if (received?.length > 0) expect(received.buffer).toBe(payload.buffer);
    }),
  );
});

test('memory is zero-filled when it is used again', async () => {
  for (let count = 0; count < 8; count++) allocate(MIB).fill(9);
  await collectAndFinalize();
  for (const byteLength of [0, 1, MIB - 100, MIB])
    expect(allocate(byteLength).equals(Buffer.alloc(byteLength))).toBe(true);
});

test.each([-1, 1.5, Number.NaN, 2 ** 30 + 1, '8', undefined])('allocate refuses %s', (byteLength) => {
  expect(() => allocate(byteLength)).toThrow('a whole number of bytes from 0 to');
});
