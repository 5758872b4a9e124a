// A handler of forEach that returns promises.

import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Channel } from 'waterspout/channel';
import { range, sendAll } from './helpers.mjs';

const FIELDS = { n: 'int32' };
const NUMBERS = range(2000);
const TUPLES = NUMBERS.map((n) => ({ n }));

test.each([1, 3, 700])('a promise for one tuple in %i holds up the next, the followers and the end', async (every) => {
  const channel = new Channel(FIELDS, { ringBytes: 4096, readers: { journal: [], apply: ['journal'] } });
  const [stored, applied] = [[], []];
  const store = ({ n }) => (n % every ? stored.push(n) : turn().then(() => stored.push(n)));
  await Promise.all([
    channel.reader('journal').forEach(store),
    channel.reader('apply').forEach(({ n }) => void applied.push(stored[n])),
    sendAll(channel.writer(), TUPLES),
  ]);
  expect(stored).toEqual(NUMBERS);
  expect(applied).toEqual(NUMBERS);
});

test('a rejection is as a throw', async () => {
  const channel = new Channel(FIELDS, { ringBytes: 4096 });
  const reading = channel.reader().forEach(async () => {
    throw new Error('the disk is full');
  });
  await Promise.all([
    expect(reading).rejects.toThrow('the disk is full'),
    expect(sendAll(channel.writer(), TUPLES)).rejects.toThrow('reader died'),
  ]);
});
