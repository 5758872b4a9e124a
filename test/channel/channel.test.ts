import { deepStrictEqual } from 'node:assert';
import { setImmediate as turn } from 'node:timers/promises';
import * as fc from 'fast-check';
import { Builder } from 'flatbuffers';
import { expect, test } from 'vitest';
import { flatbuffer, value } from 'waterspout';
import { Channel } from 'waterspout/channel';
import { Reading } from '../codec/fixtures/reading.js';
import { collect, FIELDS, fill, offerAll, range, sendAll, tupleOf, tuples } from './helpers.mjs';

async function through(fields, all, options = {}) {
  const channel = new Channel(fields, options);
  const [received] = await Promise.all([
    collect(Channel.open(structuredClone(channel.handle)).reader()),
    sendAll(channel.writer(), all),
  ]);
  return received;
}

test('tuples of any size arrive unchanged and in order, through the smallest ring', async () => {
  const fields = { text: 'string', bytes: 'bytes?', big: 'bigint', any: value() };
  const length = fc.oneof(fc.nat(40), fc.integer({ min: 2000, max: 2060 }), fc.nat(70_000));
  const tuple = fc.record(
    {
      text: fc.tuple(fc.constantFrom('a', '水', '\ud800'), length).map(([unit, count]) => unit.repeat(count)),
      bytes: fc.option(length.map((count) => Buffer.alloc(count, `${count}`))),
      big: fc.bigInt(),
      any: fc.jsonValue(),
    },
    { noNullPrototype: true },
  );
  await fc.assert(
    fc.property(fc.array(tuple), async (all) => {
      deepStrictEqual(await through(fields, all, { ringBytes: 4096 }), { seen: all });
    }),
    { seed: 5, numRuns: 60 },
  );
});

test('tuples with no fields, or with awkward names, arrive', async () => {
  expect(await through({}, [{}, {}, {}])).toEqual({ seen: [{}, {}, {}] });
  const named = (type) => Object.fromEntries(['__proto__', 'a"b'].map((name) => [name, type]));
  const { seen } = await through(named('int32'), [named(7)]);
  expect(Object.entries(seen[0])).toEqual(Object.entries(named(7)));
});

test('bytes can be changed as soon as they have been offered', async () => {
  const channel = new Channel({ bytes: 'bytes' }, { ringBytes: 256 * 1024 });
  const lengths = [10, 5000, 40_000, 70_000, 600_000, 70_000];
  function* reusing() {
    const bytes = Buffer.alloc(600_000);
    for (const [index, length] of lengths.entries()) yield { bytes: bytes.fill(index).subarray(0, length) };
    bytes.fill(255);
  }
  const [{ seen }] = await Promise.all([collect(channel.reader()), sendAll(channel.writer(), reusing())]);
  deepStrictEqual(
    seen,
    lengths.map((length, index) => ({ bytes: Buffer.alloc(length, index) })),
  );
});

test('a flatbuffer field needs its class again', async () => {
  const fields = { reading: flatbuffer(Reading) };
  const channel = new Channel(fields);
  const handle = structuredClone(channel.handle);
  expect(() => Channel.open(handle)).toThrow('Call Channel.open(handle, fields)');
  const builder = new Builder();
  builder.finish(Reading.createReading(builder, builder.createString('roof'), 21.5));
  await sendAll(channel.writer(), [{ reading: builder.asUint8Array() }]);
  const { seen } = await collect(Channel.open(handle, fields).reader());
  expect(seen.map(({ reading }) => reading.sensor())).toEqual(['roof']);
});

test('a full writer takes nothing, and is ready once the reader has made room', async () => {
  const channel = new Channel(FIELDS, { ringBytes: 4096 });
  const writer = channel.writer();
  const count = fill(writer);
  expect(count).toBeLessThan(4096 / 9);
  let isReady = false;
  const ready = Promise.all([writer.ready(), writer.ready()]).then(() => {
    isReady = true;
  });
  for (const _ of range(5)) await turn();
  expect([isReady, writer.offer(tupleOf(0))]).toEqual([false, false]);
  const received = collect(channel.reader());
  await ready;
  await sendAll(writer, [tupleOf(count)]);
  expect(await received).toEqual({ seen: tuples(count + 1) });
});

test('what did not fit the ring follows by itself', async () => {
  const channel = new Channel({ text: 'string' }, { ringBytes: 4096 });
  const text = 'x'.repeat(100_000);
  expect(channel.writer().offer({ text })).toBe(true);
  expect((await channel.reader()[Symbol.asyncIterator]().next()).value).toEqual({ text });
});

test('a lone tuple needs no flush and no timer, and endOfBatch marks the last of each batch', async () => {
  const channel = new Channel(FIELDS);
  const writer = channel.writer();
  const ends = [];
  const done = channel.reader().forEach((_, endOfBatch) => void ends.push(endOfBatch));
  writer.offer(tupleOf(0));
  await turn();
  expect(ends).toEqual([true]);
  await sendAll(writer, tuples(1000));
  await done;
  expect(ends).toHaveLength(1001);
  expect(ends.at(-1)).toBe(true);
  expect(ends.filter(Boolean).length).toBeLessThan(500);
});

test('a slow handler leaves the event loop its turns', async () => {
  const channel = new Channel(FIELDS);
  await sendAll(channel.writer(), tuples(20));
  let [turns, count] = [0, 0];
  const done = channel.reader().forEach(() => {
    count++;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  });
  for (; count < 20; turns++) await turn();
  await done;
  expect(turns).toBeGreaterThanOrEqual(19);
});

test('a follower waits for the body of a for await loop', async () => {
  const channel = new Channel(FIELDS, { ringBytes: 4096, readers: { first: [], second: ['first'] } });
  let handled = 0;
  const lead = async () => {
    for await (const _ of channel.reader('first')) {
      await turn();
      handled++;
    }
  };
  const margins = [];
  const follow = channel.reader('second').forEach(({ id }) => void margins.push(handled - id));
  await Promise.all([lead(), follow, sendAll(channel.writer(), tuples(500))]);
  expect(margins).toHaveLength(500);
  expect(Math.min(...margins)).toBe(1);
});

test('a refused tuple harms none of its neighbours', async () => {
  const channel = new Channel({ text: 'string' }, { maxTupleBytes: 100 });
  const writer = channel.writer();
  await offerAll(writer, [{ text: 'a'.repeat(100) }]);
  expect(() => writer.offer({ text: 'b'.repeat(101) })).toThrow(expect.objectContaining({ code: 'TOO_LARGE' }));
  expect(() => writer.offer({ text: 1 })).toThrow('The channel: field "text" must be string, not 1');
  await sendAll(writer, [{ text: 'c' }]);
  expect(await collect(channel.reader())).toEqual({ seen: [{ text: 'a'.repeat(100) }, { text: 'c' }] });
});

test('an iterator keeps the order when it is asked ahead, and gives nothing after a return', async () => {
  const channel = new Channel(FIELDS);
  const reader = channel.reader();
  await sendAll(channel.writer(), tuples(100));
  const iterator = reader[Symbol.asyncIterator]();
  const take = async (count) => (await Promise.all(range(count).map(() => iterator.next()))).map(({ value }) => value);
  expect([...(await take(5)), ...(await take(5))]).toEqual(tuples(10));
  await expect(reader[Symbol.asyncIterator]().next()).rejects.toThrow(/already being read/);
  iterator.return();
  expect(await iterator.next()).toEqual({ done: true, value: undefined });
});

test('an iterator that is left before its first tuple does not hold up the writer', async () => {
  const channel = new Channel(FIELDS, { ringBytes: 4096 });
  await channel.reader()[Symbol.asyncIterator]().return();
  await expect(sendAll(channel.writer(), tuples(10_000))).rejects.toThrow(/reader/);
});
