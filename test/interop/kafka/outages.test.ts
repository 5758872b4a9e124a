import { expect } from 'vitest';
import { sorted } from '../../support/run.js';
import { range, sleep } from '../../support/scenario.mjs';
import { got, numbered, numbersIn, soon, stallsOf, withKafka } from './support.js';

const test = withKafka();

test('with the broker down, nothing is acked, the source slows, and a spout waits or says why not', async (given) => {
  const { cluster, java, topic, read, write } = given;
  const [input, slowed] = [`${topic}-in`, `${topic}-slowed`];
  await Promise.all([topic, input, slowed].map((name) => java.create(name, 2)));
  const patient = await read({ topics: input, sessionTimeoutMs: 6000 });
  const impatient = await read({ topics: input, group: 'impatient', maxOutageMs: 500 });
  const hasty = await write({ deliveryTimeoutMs: 500 }, { count: 2000, pauseAt: 1000 });
  const count = 20_000;
  const steady = await write({ topic: slowed }, { count, padding: 4000, pauseAt: 10 }, { messageTimeoutMs: 200_000 });
  await java.write(input, numbered(100));
  await soon(() => java.size([topic, slowed])).toBe(1010);
  await soon(() => got(patient).length).toBe(100);

  await cluster.brokers[0].stop();
  hasty.open('more');
  steady.open('more');
  await hasty.app.done;
  expect(sorted(hasty.values('fail').map(({ id }) => id))).toEqual(range(1000).map((n) => 1000 + n));
  await expect(impatient.app.done).rejects.toThrow(/Cannot reach Kafka at .*Gave up after 500 ms/);
  expect(await steady.plateau('write', 'executed')).toBeLessThan(count / 2);
  expect((await steady.counts('write')).acked).toBe(10);
  expect(patient.notes).toContainEqual(expect.objectContaining({ level: 'warn', code: 'UNREACHABLE' }));
  await soon(() => stallsOf(patient)).toEqual(['Kafka is out of reach']);

  await cluster.brokers[0].start();
  await steady.app.done;
  expect(steady.values('fail')).toEqual([]);
  expect(await java.size([slowed])).toBe(count);
  expect(sorted(numbersIn(await java.read(topic)))).toEqual(range(1000));
  await java.write(input, numbered(100, 100));
  await soon(() => sorted(numbersIn(got(patient)))).toEqual(range(200));
  await soon(() => stallsOf(patient)).toEqual([]);
});

test('both follow a partition to its new leader, and give each record once', async (given) => {
  const { cluster, java, topic, read, write } = given;
  const second = await cluster.addBroker();
  await java.create(topic, 4, {}, 2);
  const reader = await read();
  const writer = await write(
    { batch: { maxSize: 5 } },
    { count: 40_000, pauseAt: 1000 },
    { messageTimeoutMs: 200_000 },
  );
  await soon(() => got(reader).length).toBe(1000);
  writer.open('more');
  await second.stop();
  await writer.app.done;
  expect(writer.values('fail')).toEqual([]);
  expect(writer.notes.map(({ level }) => level)).toContain('warn');
  await soon(() => got(reader).length).toBeGreaterThanOrEqual(40_000);
  expect(sorted(numbersIn(got(reader)))).toEqual(range(40_000));
});

test('threads that die a hundred times under load lose nothing, and leak nothing', async (given) => {
  const { cluster, java, topic, launch } = given;
  const copy = `${topic}-copy`;
  await Promise.all([java.create(topic, 4), java.create(copy, 4)]);
  const run = await launch('dying', { brokers: cluster.address, topic, lifeMs: 300 }, { threads: 1 });
  const opened = () => run.values('open');
  let count = 0;
  for (; opened().length < 3 + 100; count += 300) {
    await Promise.race([run.app.done, Promise.all([java.write(topic, numbered(300, count)), sleep(200)])]);
  }
  run.open('enough');
  await soon(async () => new Set(numbersIn(await java.read(copy))).size).toBe(count);
  await run.app.stop();
  // The least of each stretch, since a thread that is loading its modules has many files open.
  const growthOf = (measure) => {
    const sizes = opened().map((each) => each[measure]);
    return Math.min(...sizes.slice(-20)) - Math.min(...sizes.slice(10, 30));
  };
  expect(growthOf('bytes')).toBeLessThan(150 * 2 ** 20);
  expect(growthOf('files')).toBeLessThan(30);
});
