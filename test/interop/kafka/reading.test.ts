import { expect } from 'vitest';
import { sorted } from '../../support/run.js';
import { range, sleep } from '../../support/scenario.mjs';
import { failureOf, got, lagOf, numbered, numbersIn, soon, withKafka } from './support.js';

const test = withKafka();

test('a new group gets all that is there, exactly as Java wrote it', async ({ java, topic, read }) => {
  const headers = [
    ['trace', 'a'],
    ['größe', null],
    ['trace', '\xff'],
  ];
  const records = [
    { key: '\0\xff', value: '\xfe\0', headers, timestamp: Date.now() },
    { key: null, value: null, headers: [], timestamp: 1 },
    { key: '', value: '', headers: [], timestamp: Date.now() - 5 },
    { key: 'large', value: 'x'.repeat(3_000_000), headers: [], timestamp: 2 ** 40 },
  ];
  await java.create(topic, 1, { 'max.message.bytes': 4_000_000, 'retention.ms': -1 });
  await java.write(topic, records, { 'max.request.size': 4_000_000 });
  const run = await read();
  await soon(() => got(run).length).toBe(4);
  expect(got(run)).toEqual(records.map((record, offset) => ({ ...record, topic, partition: 0, offset })));
});

test("a topic's own append times are the timestamps", async ({ java, topic, read }) => {
  await java.create(topic, 1, { 'message.timestamp.type': 'LogAppendTime' });
  await java.write(topic, [
    { value: 'a', timestamp: 1 },
    { value: 'b', timestamp: 9 },
  ]);
  const run = await read();
  await soon(() => got(run)).toMatchObject(await java.read(topic));
});

test('it reads each compression', async ({ java, topic, read }) => {
  await java.create(topic);
  const records = [...numbered(5000), { key: 'gone', value: null }];
  const write = (type) =>
    java.write(topic, records, { 'compression.type': type, 'batch.size': 500_000, 'linger.ms': 1000 });
  for (const type of ['gzip', 'snappy', 'lz4', 'zstd']) await write(type);
  const run = await read();
  await soon(() => got(run).length).toBe(4 * records.length);
  expect(got(run)).toEqual((await java.read(topic)).map((record) => ({ ...record, topic })));
});

test('commits pass gaps, aborted records and a last marker, and no unacked record', async ({ java, topic, read }) => {
  await java.create(topic, 1, { 'cleanup.policy': 'compact', 'segment.ms': 1, 'min.cleanable.dirty.ratio': 0 });
  await java.write(topic, numbered(200));
  await java.write(
    topic,
    numbered(200).filter((_, n) => n % 3 > 0),
  );
  await java.write(topic, numbered(1, 200));
  await soon(async () => (await java.read(topic)).length).toBe(201);
  // The first is larger than a fetch, so its marker comes in a later one than its first records.
  const aborted = (count) => numbered(count, 5000).map(({ key }) => ({ key, value: 'aborted'.padEnd(10_000) }));
  await java.transact(topic, [
    { records: aborted(300), end: 'abort' },
    { records: numbered(50, 201), end: 'commit' },
    { records: aborted(2), end: 'abort' },
    { records: numbered(49, 251), end: 'commit' },
    { records: aborted(2), end: 'abort' },
  ]);
  const run = await read({}, { acksLate: true, holds: '0@99' });
  await soon(() => sorted(numbersIn(got(run)))).toEqual(range(300));
  await soon(() => java.committed(topic, topic)).toEqual([99]);
  await sleep(300);
  expect(await java.committed(topic, topic)).toEqual([99]);
  run.open('release');
  const end = 200 + 133 + 1 + 403 + 5;
  await soon(() => java.committed(topic, topic)).toEqual([end]);
  await soon(() => lagOf(run)).toEqual({ 0: 0 });
});

test('retries run at the pending limit, and one held record holds back only its own commit', async ({
  java,
  topic,
  read,
}) => {
  await java.create(topic, 2);
  await java.write(
    topic,
    numbered(5000).map((record, n) => ({ ...record, partition: n % 2 })),
  );
  const spout = { maxSpoutPending: 100, retry: { attempts: 2, backoffMs: 1 } };
  const run = await read(spout, { failsOnceBelow: 200, holds: '1@700' });
  await soon(() => got(run).length).toBe(5200);
  await soon(() => java.committed(topic, topic)).toEqual([2500, 700]);
  await soon(() => lagOf(run)).toEqual({ 0: 0, 1: 1800 });
});

test('under back-pressure it stops fetching, and still knows its lag', async ({ java, topic, read }) => {
  await java.create(topic);
  await java.writeOrders(topic, 200_000);
  const run = await read({ maxSpoutPending: 10 }, { holds: 'all' });
  await soon(() => lagOf(run)).toEqual({ 0: 200_000 });
  await sleep(1000);
  await java.write(topic, numbered(5));
  await soon(() => lagOf(run)).toEqual({ 0: 200_005 });
  expect(got(run)).toHaveLength(10);
  // Had it fetched on, it would not notice that these are gone.
  await java.deleteBefore(topic, 200_000);
  run.open('release');
  await expect(run.app.done).rejects.toThrow(/Kafka deleted offsets \d+ to 199999 .* or set skipDeleted/);
});

test('a stop commits what it drained, also over a lost connection, for the next run', async ({ java, topic, read }) => {
  await java.create(topic);
  await java.write(topic, numbered(3000));
  const first = await read({ commitMs: 3000, maxSpoutPending: 20 }, { acksLate: true, cutsCommit: true });
  await first.noted('got', 3);
  first.open('closing');
  await first.app.stop();
  expect(await java.committed(topic, topic)).toEqual([got(first).length]);
  const second = await read();
  await soon(() => numbersIn([...got(first), ...got(second)])).toEqual(range(3000));
});

test("from: 'latest' skips only what was there when the group began", async ({ java, topic, read }) => {
  await java.create(topic);
  await java.write(topic, numbered(10));
  const first = await read({ from: 'latest' });
  await soon(() => java.committed(topic, topic)).toEqual([10]);
  await first.app.stop();
  await java.write(topic, numbered(2, 10));
  const second = await read({ from: 'latest' });
  await soon(() => numbersIn(got(second))).toEqual([10, 11]);
  await java.grow(topic, 2);
  await java.write(topic, [{ value: '12', partition: 1 }]);
  await soon(() => numbersIn(got(second))).toEqual([10, 11, 12]);
});

test('skipDeleted goes on past deleted records, and counts them', async ({ java, topic, read }) => {
  await java.create(topic);
  const first = await read();
  await soon(() => java.committed(topic, topic)).toEqual([0]);
  await first.app.stop();
  await java.write(topic, numbered(10));
  await java.deleteBefore(topic, 7);
  const run = await read({ skipDeleted: true });
  await soon(() => numbersIn(got(run))).toEqual([7, 8, 9]);
  expect((await run.app.metrics()).counters).toMatchObject([{ name: 'kafka_skipped_offsets', value: 7 }]);
});

test('a record that cannot be decoded ends the run, or becomes a dead letter', async ({ java, topic, read }) => {
  await java.create(topic);
  const values = ['{"id":1}', '{"id":', '{"id":"3"}', '\xff', '{"id":5}'];
  await java.write(
    topic,
    values.map((value) => ({ key: 'k', value })),
  );
  const decoding = { key: 'text', json: { id: 'int32' } };
  expect(await failureOf(read(decoding))).toMatch(new RegExp(`${topic}-0@1 .*not valid JSON.*deadLetters`));
  expect((await java.committed(topic, topic))[0]).toBeLessThanOrEqual(1);

  const run = await read({ ...decoding, group: 'careful', retry: { attempts: 3 } }, { letters: true });
  await soon(() => java.committed('careful', topic)).toEqual([5]);
  expect(got(run)).toMatchObject([{ id: 1, key: 'k', value: values[0] }, { id: 5 }]);
  expect(run.values('letter')).toMatchObject(
    [/not valid JSON/, /"id"/, /not UTF-8/].map((message, index) => ({
      tuple: { topic, offset: index + 1, value: values[index + 1] },
      failure: { component: 'source', attempt: 1, message: expect.stringMatching(message) },
    })),
  );
});

test('it is paused and resumed 10,000 times, and gives each record once', async ({ java, topic, read }) => {
  await java.create(topic, 3);
  const run = await read();
  for (let from = 0; from < 10_000; from += 1000) {
    const writing = java.write(topic, numbered(1000, from));
    for (let times = 0; times < 1000; times++) await run.app.deactivate().then(() => run.app.activate());
    await writing;
  }
  await soon(() => sorted(numbersIn(got(run)))).toEqual(range(10_000));
});

test("one topic's backlog does not keep another waiting", async ({ java, topic, read }) => {
  const quiet = `${topic}-quiet`;
  await Promise.all([java.create(topic, 5), java.create(quiet)]);
  await Promise.all([java.writeOrders(topic, 150_000), java.write(quiet, numbered(1))]);
  // This partition never has anything to serve.
  await java.grow(topic, 6);
  const run = await read({ topics: [topic, quiet] });
  const place = () => got(run).findIndex((record) => record.topic === quiet);
  await soon(place).toBeGreaterThanOrEqual(0);
  expect(place()).toBeLessThan(75_000);
});
