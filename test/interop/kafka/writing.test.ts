import { expect } from 'vitest';
import { sorted } from '../../support/run.js';
import { range } from '../../support/scenario.mjs';
import { numbered, numbersIn, soon, withKafka } from './support.js';

const test = withKafka();
const finished = async (starting) => {
  const run = await starting;
  await run.app.done;
  return run;
};

test('Java reads each part of a record as it was given', async ({ java, topic, write }) => {
  await java.create(topic, 2, { 'retention.ms': -1 });
  const records = [
    { key: 'ü', value: new Uint8Array([0, 255]), headers: { a: 'b' }, timestamp: 2 ** 40, partition: 1 },
    {
      key: null,
      value: null,
      headers: [
        ['h', null],
        ['h', 'é'],
      ],
      timestamp: 0,
      partition: 1,
    },
    { key: '', value: '', partition: 1 },
  ];
  const before = Date.now();
  await finished(write({}, { records }));
  const stored = await java.read(topic);
  expect(stored).toMatchObject([
    { key: '\xc3\xbc', value: '\0\xff', headers: [['a', 'b']], timestamp: 2 ** 40, partition: 1 },
    {
      key: null,
      value: null,
      headers: [
        ['h', null],
        ['h', '\xc3\xa9'],
      ],
      timestamp: 0,
    },
    { key: '', value: '', headers: [] },
  ]);
  expect(stored[2].timestamp).toBeGreaterThanOrEqual(before);
});

for (const count of [12, 15]) {
  test(`10,000 keys land where Java puts them, on ${count} partitions`, async ({ java, topic, write }) => {
    await Promise.all([java.create(topic, count), java.create(`${topic}-java`, count)]);
    const keys = range(10_000).map((n) => Buffer.from(range(n % 23).map((at) => (n * 31 + at * (n >> 3)) & 0xff)));
    await finished(write({}, { records: keys.map((key, n) => ({ key, value: `${n}` })) }));
    const ours = (await java.read(topic)).sort((one, other) => one.value - other.value);
    const theirs = await java.write(
      `${topic}-java`,
      keys.map((key) => ({ key: key.toString('latin1') })),
    );
    expect(ours.map(({ partition }) => partition)).toEqual(theirs);
  });
}

test('Java reads each compression', async ({ java, topic, write }) => {
  await java.create(topic);
  const kinds = ['gzip', 'snappy', 'lz4', 'zstd'];
  for (const compression of kinds) await finished(write({ compression }, { count: 3000, padding: 500 }));
  expect(numbersIn(await java.read(topic))).toEqual(kinds.flatMap(() => range(3000)));
});

test('a record that is refused fails alone, and the others keep their order', async ({ java, topic, write }) => {
  await java.create(topic, 1, { 'max.message.bytes': 2000, 'cleanup.policy': 'compact' });
  const records = numbered(2000).map((record) => ({ ...record, topic }));
  const faults = {
    100: [{ value: 'x'.repeat(3000) }, 'MESSAGE_TOO_LARGE'],
    200: [{ value: 'x'.repeat(3_000_000) }, 'MESSAGE_TOO_LARGE'],
    300: [{ key: null }, 'INVALID_RECORD'],
    400: [{ topic: 'absent' }, 'Kafka has no topic "absent"'],
    500: [{ topic: 'no such name' }, "topic must be a topic's name"],
    600: [{ value: undefined }, 'value must be a string, bytes or null'],
    700: [{ partition: 1 }, 'partition must be a whole number from 0 to 0'],
  };
  for (const [n, [change]] of Object.entries(faults)) Object.assign(records[n], change);
  const run = await finished(write({ topic: undefined }, { records }));
  expect(run.values('fail').sort((one, other) => one.id - other.id)).toEqual(
    Object.entries(faults).map(([n, [, words]]) => ({ id: Number(n), message: expect.stringContaining(words) })),
  );
  expect(numbersIn(await java.read(topic))).toEqual(range(2000).filter((n) => !faults[n]));
});

test("each key's order is kept over two tasks and threads", async ({ java, topic, write }) => {
  await java.create(topic, 5);
  await finished(write({}, { count: 50_000, parallelism: 2 }, { threads: 2 }));
  const byKey = range(100).map(() => []);
  for (const n of numbersIn(await java.read(topic))) byKey[n % 100].push(n);
  expect(byKey).toEqual(range(100).map((key) => range(500).map((step) => key + 100 * step)));
});

test('a drain waits for the broker, also with untracked tuples and no tick', async ({ java, topic, write }) => {
  await java.create(topic);
  const run = await write({}, { count: 100, isUntracked: true, cuts: 'all' });
  await run.noted('cut', 2);
  const stopping = run.app.stop();
  await run.noted('cut', run.values('cut').length + 1);
  run.open('more');
  await stopping;
  expect(numbersIn(await java.read(topic))).toEqual(range(100));
});

test('a lone record goes at once, unless it is told to linger', async ({ java, topic, write }) => {
  await java.create(topic);
  const lingering = await write({ batch: { maxSize: 3, lingerMs: 60_000 } }, { count: 3, pauseAt: 2 });
  await write({}, { records: numbered(2, 7), pauseAt: 1 });
  await soon(async () => numbersIn(await java.read(topic))).toEqual([7]);
  lingering.open('more');
  await lingering.app.done;
  expect(numbersIn(await java.read(topic))).toEqual([7, 0, 1, 2]);
});

test('a write whose answer is lost is not repeated, unless idempotence is off', async ({ java, topic, write }) => {
  const numbersWritten = async (name, idempotent) => {
    await java.create(name, 2);
    const run = await finished(
      write({ topic: name, idempotent, batch: { maxSize: 50 } }, { count: 1000, cuts: 'some' }),
    );
    expect(run.values('fail')).toEqual([]);
    return sorted(numbersIn(await java.read(name)));
  };
  expect(await numbersWritten(topic, undefined)).toEqual(range(1000));
  expect((await numbersWritten(`${topic}-plain`, false)).length).toBeGreaterThan(1000);
});

test('a record is not taken for a copy of an earlier one that was given up', async ({ java, topic, write }) => {
  await java.create(topic);
  const run = await write({ deliveryTimeoutMs: 1000 }, { count: 2, pauseAt: 1, cuts: 'all' });
  await run.noted('fail');
  run.open('more');
  await run.app.done;
  expect(run.values('fail')).toEqual([
    { id: 0, message: expect.stringMatching(/Cannot reach .*Gave up after 1000 ms/) },
  ]);
  expect(numbersIn(await java.read(topic))).toEqual([0, 1]);
});
