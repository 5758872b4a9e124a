import { expect } from 'vitest';
import { sorted } from '../../support/run.js';
import { range, sleep } from '../../support/scenario.mjs';
import { got, lagOf, numbered, numbersIn, soon, stallsOf, withKafka } from './support.js';

const test = withKafka();
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const joins = (run) => run.notes.filter(({ event }) => event.startsWith('Joined group'));

test('members that come and go hand their partitions over with no record repeated', async ({ java, topic, read }) => {
  await java.create(topic, 6);
  await java.write(topic, numbered(20_000));
  const slowly = () => read({ maxSpoutPending: 100, commitMs: 500 }, { acksLate: true });
  const first = await slowly();
  await first.noted('got');
  const second = await slowly();
  await soon(() => got(second).length).toBeGreaterThan(300);
  expect(joins(second)[0].partitions).toHaveLength(3);
  await second.app.stop();
  await soon(async () => sum(await java.committed(topic, topic))).toBe(20_000);
  expect(sorted(numbersIn([...got(first), ...got(second)]))).toEqual(range(20_000));
});

test('tasks that close after a drain leave at once, and their successors repeat nothing', async (given) => {
  const { java, topic, read } = given;
  await java.create(topic, 4);
  await java.write(topic, numbered(20_000));
  // A member that had not left would hold up the next run for a minute or more, which is longer than `noted` waits.
  const patient = { parallelism: 2, maxSpoutPending: 100, commitMs: 500, sessionTimeoutMs: 600_000 };
  const runs = [];
  for (let life = 0; life < 12; life++) {
    const run = await read(patient, { acksLate: true });
    // Most are closed at some point of their joining.
    await (life % 4 === 3 ? run.noted('got') : sleep(life % 4));
    await run.app.stop();
    runs.push(run);
    expect(sum((await java.committed(topic, topic)).filter((offset) => offset > 0))).toBe(runs.flatMap(got).length);
  }
  runs.push(await read(patient));
  await soon(() => runs.flatMap(got).length).toBeGreaterThanOrEqual(20_000);
  expect(sorted(numbersIn(runs.flatMap(got)))).toEqual(range(20_000));
});

test('late acks for a partition that was lost and regained move no commit', async ({ java, topic, read }) => {
  await java.create(topic, 2);
  await java.write(
    topic,
    numbered(2000).map((record, n) => ({ ...record, partition: n % 2 })),
  );
  const brisk = { sessionTimeoutMs: 3000 };
  const first = await read({ ...brisk, maxSpoutPending: 500 }, { holds: 'all' });
  await soon(() => got(first).length).toBe(500);
  await first.app.deactivate();

  const second = await read(brisk);
  await soon(async () => sorted(await java.committed(topic, topic))).toEqual([0, 1000]);
  const taken = got(second)[0].partition;
  expect((await lagOf(first))[taken]).toBe(0);
  await second.app.stop();
  await soon(() => joins(first).at(-1).partitions.length).toBe(2);

  first.open('release');
  const kept = got(first).filter(({ partition }) => partition !== taken).length;
  await soon(async () => (await java.committed(topic, topic))[1 - taken]).toBe(kept);
  expect((await java.committed(topic, topic))[taken]).toBe(1000);
  await first.app.activate();
  await soon(() => java.committed(topic, topic)).toEqual([1000, 1000]);
  const ofKept = got(first).filter(({ partition }) => partition !== taken);
  expect(ofKept.map(({ offset }) => offset)).toEqual(range(1000));
});

test('a bolt that blocks for three sessions, with its ring full, shows as a stall, and causes no rebalance', async ({
  java,
  topic,
  read,
}) => {
  await java.create(topic, 2);
  await java.write(topic, numbered(20_000));
  const options = { threads: 1, ringBytes: 4096 };
  const run = await read({ sessionTimeoutMs: 2000, maxSpoutPending: 100_000 }, { blocks: true }, options);
  await soon(async () => (await run.counts('source')).emitted).toBeGreaterThan(0);
  await sleep(6500);
  expect(sum(Object.values(await lagOf(run)))).toBe(20_000);
  await soon(() => stallsOf(run)).toEqual(['its bolts take no tuples']);
  run.open('release');
  await soon(async () => sum(await java.committed(topic, topic))).toBe(20_000);
  await soon(() => stallsOf(run)).toEqual([]);
  expect(joins(run)).toHaveLength(1);
  expect(got(run)).toHaveLength(20_000);
});

test('it shares a group with a Java consumer', async ({ java, topic, read }) => {
  await java.create(topic, 2);
  const run = await read();
  await soon(() => java.committed(topic, topic)).toEqual([0, 0]);
  const theirs = java.readAsMember(topic, topic, 50);
  await soon(() => joins(run).at(-1).partitions.length).toBe(1);
  await java.write(
    topic,
    numbered(100).map((record, n) => ({ ...record, partition: n % 2 })),
  );
  const records = await theirs;
  await soon(() => joins(run).at(-1).partitions.length).toBe(2);
  await soon(() => sorted(numbersIn([...got(run), ...records]))).toEqual(range(100));
});

test('more tasks than partitions, over two topics, give each record once', async ({ java, topic, read }) => {
  const topics = [topic, `${topic}b`];
  for (const [place, name] of topics.entries()) {
    await java.create(name, place + 1);
    await java.write(name, numbered(100, place * 100));
  }
  const run = await read({ topics, parallelism: 3 });
  await soon(() => new Set(joins(run).map(({ task }) => task)).size).toBe(3);
  await soon(() => sorted(numbersIn(got(run)))).toEqual(range(200));
});

test('a successor with the same instanceId reads the topics that it was given', async ({ java, topic, read }) => {
  const [dropped, added] = [`${topic}-dropped`, `${topic}-added`];
  await Promise.all([topic, dropped, added].map((name) => java.create(name)));
  for (const topics of [[topic, dropped], [topic], [topic, added]]) {
    const run = await read({ topics, instanceId: 'one' });
    await soon(() => joins(run).length).toBe(1);
    expect(joins(run)[0].partitions).toEqual(topics.map((name) => `${name}-0`));
    await run.app.stop();
  }
});
