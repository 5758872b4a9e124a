import { deepStrictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { Channel } from 'waterspout/channel';
import { refusal } from '../codec/edge.js';
import { collectGarbage } from '../support/resources.mjs';
import { collect, FIELDS, fill, flood, range, sendAll, startThread, tupleOf, tuples } from './helpers.mjs';

describe.each(['adaptive', 'spin', 'park'])('waiting by %s', (wait) => {
  test('each reader sees every tuple, in the order of its writer', async () => {
    const count = 3000;
    const { handle } = new Channel(FIELDS, { wait, ringBytes: 8192, writers: 2, readers: { a: [], b: [] } });
    for (const writer of range(2)) startThread('write', { handle, count, writer });
    const readers = [collect(Channel.open(handle).reader('a')), startThread('read', { handle, name: 'b' }).answer];
    for (const { seen, error } of await Promise.all(readers)) {
      expect(error).toBeUndefined();
      const byWriter = seen.toSorted((one, other) => one.writer - other.writer);
      deepStrictEqual(byWriter, [...tuples(count, 0), ...tuples(count, 1)]);
    }
  });

  test('no wake-up is lost when one tuple goes back and forth', async () => {
    const [there, back] = range(2).map(() => new Channel(FIELDS, { wait }));
    startThread('echo').postMessage([there.handle, back.handle]);
    const writer = there.writer();
    writer.offer(tupleOf(0));
    let count = 0;
    await back.reader().forEach(() => {
      if (++count < 500) writer.offer(tupleOf(count));
      else writer.close();
    });
    expect(count).toBe(500);
  });
});

test('a follower sees a tuple only after all its leaders have finished with it', async () => {
  const count = 50_000;
  const readers = { left: [], right: [], join: ['left', 'right'], last: ['join'] };
  const channel = new Channel(FIELDS, { ringBytes: 16_384, readers });
  const marks = Object.fromEntries(
    Object.keys(readers).map((name) => [name, new Uint8Array(new SharedArrayBuffer(count))]),
  );
  const answers = Object.entries(readers).map(([name, follows]) => {
    const leaders = follows.map((leader) => marks[leader]);
    return startThread('follow', { handle: channel.handle, name, own: marks[name], leaders }).answer;
  });
  await sendAll(channel.writer(), tuples(count));
  expect(await Promise.all(answers)).toEqual(range(4).map(() => ({ count, early: 0 })));
});

test('a channel outlives the thread that made it', async () => {
  const maker = startThread('make', { count: 1000 });
  const [handle] = await Promise.all([maker.answer, once(maker, 'exit')]);
  collectGarbage();
  const channel = Channel.open(handle);
  const [{ seen }] = await Promise.all([collect(channel.reader()), sendAll(channel.writer(), tuples(100_000, 1))]);
  const byWriter = seen.toSorted((one, other) => one.writer - other.writer);
  deepStrictEqual(byWriter, [...tuples(1000, 0), ...tuples(100_000, 1)]);
});

test.each(['terminate', 'exit', 'throw', 'return'])(
  'when a writer leaves by %s, readers and followers reject after the last tuple',
  async (how) => {
    const channel = new Channel(FIELDS, { writers: 2, readers: { first: [], second: ['first'] } });
    const readers = ['first', 'second'].map((name) => collect(channel.reader(name)));
    await channel.writer().close();
    const thread = startThread('writeAndLeave', { handle: channel.handle, count: 2000, how }).on('error', () => {});
    await thread.answer.catch(() => {});
    if (how === 'terminate') await thread.terminate();
    const error = refusal('FAILED', 'writer 2 of 2 died: its thread ended before it had closed');
    expect(await Promise.all(readers)).toEqual(range(2).map(() => ({ seen: tuples(2000), error })));
  },
);

test("a waiting writer is released when its reader's thread ends", async () => {
  const channel = new Channel(FIELDS, { ringBytes: 4096 });
  const thread = startThread('holdReader', { handle: channel.handle });
  const writer = channel.writer();
  fill(writer);
  const ready = writer.ready().catch((error) => error);
  await thread.answer;
  await thread.terminate();
  const error = refusal('FAILED', 'reader died: its thread ended');
  expect(await ready).toEqual(error);
  expect(writer.offer(tupleOf(0))).toBe(false);
  await expect(writer.close()).rejects.toEqual(error);
});

test('a handler that throws stops the writer, and its followers before the tuple that it failed on', async () => {
  const readers = { first: [], second: ['first'], third: ['second'], aside: [] };
  const channel = new Channel(FIELDS, { ringBytes: 4096, readers });
  const thrown = new Error('Not this one');
  const first = channel.reader('first').forEach(({ id }) => {
    if (id === 50) throw thrown;
  });
  const [second, third, aside] = ['second', 'third', 'aside'].map((name) => collect(channel.reader(name)));
  const writer = channel.writer();
  const error = refusal('FAILED', 'reader "first" died: its handler threw');
  await Promise.all([expect(first).rejects.toBe(thrown), expect(flood(writer)).rejects.toEqual(error)]);
  expect((await second).error).toEqual(error);
  expect((await second).seen.length).toBeLessThanOrEqual(50);
  expect(await third).toEqual({ seen: (await second).seen, error: refusal('FAILED', 'reader "second" died') });
  await expect(writer.close()).rejects.toEqual(error);
  expect((await aside).error).toEqual(refusal('FAILED', 'cut short'));
});

test('leaving a for await loop stops the writer', async () => {
  const channel = new Channel(FIELDS, { ringBytes: 4096 });
  const stopped = flood(channel.writer()).catch((error) => error);
  for await (const { id } of channel.reader()) if (id === 3) break;
  expect(await stopped).toEqual(refusal('FAILED', 'it stopped reading'));
});

test('an idle reader sleeps, and keeps its thread alive', async () => {
  const channel = new Channel(FIELDS);
  const thread = startThread('read', { handle: channel.handle });
  const sleptThrough = async () => {
    const before = thread.performance.eventLoopUtilization();
    await sleep(100);
    const { idle, active } = thread.performance.eventLoopUtilization(before);
    return idle > 50 && active < 0.01;
  };
  while (!(await sleptThrough()));
  await sendAll(channel.writer(), tuples(1));
  expect(await thread.answer).toEqual({ seen: tuples(1) });
});

test.each(['adaptive', 'spin'])('a full channel that nobody waits on lets the process end, under %s', async (wait) => {
  const program = `
    import { Channel } from 'waterspout/channel';
    const channel = new Channel({ n: 'int32' }, { wait: '${wait}' });
    const writer = channel.writer();
    while (writer.offer({ n: 7 }));
    console.log((await channel.reader()[Symbol.asyncIterator]().next()).value.n);`;
  const run = promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], { timeout: 20_000 });
  expect((await run).stdout).toBe('7\n');
});
