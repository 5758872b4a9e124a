import { deepStrictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { connect } from 'waterspout/channel';
import { refusal } from '../codec/edge.js';
import { collect, FIELDS, fill, flood, range, sendAll, startThread, tupleOf, tuples } from './helpers.mjs';
import { serve } from './serve.js';

const secret = 'a secret of more than thirty-two bytes';

afterEach(() => vi.unstubAllEnvs());

test.each([
  {},
  { secret },
  { batchBytes: 256 },
  { batchBytes: 4 << 20, flushIntervalMs: 1000 },
  { bufferBytes: 65_536 },
  { sendThreads: 1 },
  { receiveThreads: 1 },
  { secret, sendThreads: 2, receiveThreads: 2 },
])('with %j, close loses nothing, even after the server has stopped accepting', async (options) => {
  const server = await serve(FIELDS, options);
  const writer = await connect(FIELDS, { ...options, port: server.port });
  const reader = await server.reader();
  await server.close();
  const all = [...tuples(20_000), { writer: 0, id: 0, text: '水'.repeat(3 << 20) }, ...tuples(10)];
  const [received] = await Promise.all([collect(reader), sendAll(writer, all)]);
  deepStrictEqual(received, { seen: all });
});

test('a lone tuple waits for no timer, and can be read after its writer has gone', async () => {
  const server = await serve(FIELDS);
  const writer = await connect(FIELDS, { port: server.port, flushIntervalMs: 3_600_000 });
  const iterator = (await server.reader())[Symbol.asyncIterator]();
  writer.offer(tupleOf(1));
  expect((await iterator.next()).value).toEqual(tupleOf(1));
  await sendAll(writer, [tupleOf(2)]);
  expect([(await iterator.next()).value, (await iterator.next()).done]).toEqual([tupleOf(2), true]);
});

test.each([
  [{ flushIntervalMs: 0 }, 100],
  [{ flushIntervalMs: 1000 }, 1],
  [{ flushIntervalMs: 1000, batchBytes: 12 + 25 * 12 }, 4],
])('with %j, a hundred tuples come in %i batches', async (options, batches) => {
  const fields = { id: 'int32', level: 'number' };
  const server = await serve(fields);
  const all = range(100).map((id) => ({ id, level: id }));
  await sendAll(await connect(fields, { ...options, port: server.port }), all);
  const ends = [];
  await (await server.reader()).forEach((_, endOfBatch) => void ends.push(endOfBatch));
  expect(ends.filter(Boolean)).toHaveLength(batches);
});

test('a reader that does not read holds its writer up, after a bounded number of bytes', async () => {
  const fields = { bytes: 'bytes' };
  const options = { bufferBytes: 65_536 };
  const server = await serve(fields, options);
  const writer = await connect(fields, { ...options, port: server.port });
  const bytes = Buffer.alloc(4096);
  let count = 0;
  do count += fill(writer, () => ({ bytes }));
  while (count < 2000 && (await Promise.race([writer.ready().then(() => true), sleep(200, false)])));
  expect(count * bytes.length).toBeLessThan(4 << 20);
  const received = collect(await server.reader());
  await writer.ready();
  await writer.close();
  expect((await received).seen).toHaveLength(count);
});

test('fields that differ are refused, however late they do', async () => {
  const server = await serve({ a: 'string' });
  await expect(connect({ a: 'number' }, { port: server.port })).rejects.toEqual(
    refusal('INVALID_OPTION', `the fields differ: '{ "a": number }' here and '{ "a": string }' there`),
  );
  const many = Object.fromEntries(range(1000).map((index) => [`field水${index}`, 'int32']));
  const { port } = await serve(many);
  await expect(connect({ ...many, last: 'int32' }, { port })).rejects.toThrow('the fields differ');
  await (await connect(many, { port })).close();
});

test('both sides need the same secret, which can come from the environment', async () => {
  const { port } = await serve(FIELDS, { secret });
  await expect(connect(FIELDS, { port })).rejects.toThrow('secret');
  await expect(connect(FIELDS, { port, secret: `not ${secret}` })).rejects.toThrow('secret');
  vi.stubEnv('WATERSPOUT_SECRET', secret);
  await (await connect(FIELDS, { port })).close();
});

test('listening beyond loopback needs a secret', async () => {
  await expect(serve(FIELDS, { host: '0.0.0.0' })).rejects.toEqual(refusal('INVALID_OPTION', 'needs a secret'));
});

test('a broken connection rejects forEach after the last tuple', async () => {
  const server = await serve(FIELDS);
  startThread('writeAndLeave', { port: server.port, count: 500, how: 'exit' });
  const error = refusal('FAILED', 'connection broke');
  expect(await collect(await server.reader())).toEqual({ seen: tuples(500), error });
});

test('a handler that throws breaks the connection, which rejects ready and close', async () => {
  const server = await serve(FIELDS);
  const writer = await connect(FIELDS, { port: server.port });
  const reading = (await server.reader()).forEach(() => void expect.unreachable('in the handler'));
  const error = refusal('FAILED', 'connection broke');
  await Promise.all([expect(reading).rejects.toThrow('in the handler'), expect(flood(writer)).rejects.toEqual(error)]);
  expect(writer.offer(tupleOf(0))).toBe(false);
  await expect(writer.close()).rejects.toEqual(error);
});
