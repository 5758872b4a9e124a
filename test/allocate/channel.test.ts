import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { beforeEach, expect, test } from 'vitest';
import { Channel } from 'waterspout/channel';
import { collectAndFinalize } from '../support/resources.mjs';
import { filled, isFilled, liveMebibytes, MIB } from './memory.mjs';

const FIELDS = { n: 'number', payload: 'bytes' };

const writerThread = ({ handle }, most) =>
  new Worker(new URL('./channel-thread.mjs', import.meta.url), { workerData: { handle, most } });

async function readAll(reader) {
  const tuples = [];
  for await (const tuple of reader) tuples.push(tuple);
  return tuples;
}

beforeEach(collectAndFinalize);

test('every reader gets the same memory, after the thread that wrote it has ended', async () => {
  const channel = new Channel(FIELDS, { readers: { first: [], second: ['first'] } });
  const readers = [channel.reader('first'), channel.reader('second')];
  await once(writerThread(channel, 3), 'exit');
  const [first, second] = await Promise.all(readers.map(readAll));
  expect(first.map(({ n, payload }) => isFilled(payload, n))).toEqual([true, true, true]);
  expect(second.map(({ payload }, index) => payload.buffer === first[index].payload.buffer)).toEqual([
    true,
    true,
    true,
  ]);
});

test('the memory behind handles fills the ring', async () => {
  const channel = new Channel(FIELDS, { ringBytes: MIB });
  const reader = channel.reader();
  const [offered] = await once(writerThread(channel, 200), 'message');
  expect(offered).toBeGreaterThanOrEqual(14);
  expect(offered).toBeLessThanOrEqual(17);
  expect(await readAll(reader)).toHaveLength(offered);
});

test('what a reader leaves unread is freed', async () => {
  const channel = new Channel(FIELDS);
  const reader = channel.reader();
  await once(writerThread(channel, 5), 'exit');
  expect(liveMebibytes()).toBe(5);
  for await (const _tuple of reader) break;
  await collectAndFinalize();
  expect(liveMebibytes()).toBeLessThanOrEqual(1);
});

test('bytes are copied until every reader has opened, so that one who never comes holds nothing', async () => {
  const channel = new Channel(FIELDS, { readers: { early: [], late: [] } });
  const [writer, early] = [channel.writer(), channel.reader('early')];
  writer.offer({ n: 7, payload: filled(7).subarray(0, 10) });
  await writer.close();
  await collectAndFinalize();
  expect(liveMebibytes()).toBe(0);
  const tuples = [{ n: 7, payload: Buffer.alloc(10, 7) }];
  expect(await Promise.all([early, channel.reader('late')].map(readAll))).toEqual([tuples, tuples]);
});
