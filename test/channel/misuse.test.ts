import { expect, test } from 'vitest';
import { Channel, connect, listen } from 'waterspout/channel';
import { refusal } from '../codec/edge.js';
import { FIELDS, tupleOf } from './helpers.mjs';

test.each([
  [{ writers: 0 }, 'writers must be a whole number from 1 to 256'],
  [{ writer: 2 }, 'Did you mean "writers"?'],
  [{ ringBytes: 100 }, 'ringBytes must be a whole number from 4096'],
  [{ wait: 'sleep' }, "wait must be 'adaptive', 'spin' or 'park'"],
  [{ readers: {} }, '1 to 63 names'],
  [{ readers: ['a'] }, '1 to 63 names'],
  [{ readers: { log: [], apply: ['lag'] } }, `no reader 'lag'. Did you mean "log"?`],
  [{ readers: { a: ['a'] } }, '"a" follows "a"'],
  [{ readers: { start: ['a'], a: ['b'], b: ['a'] } }, 'but "a" follows "b" follows "a"'],
])('the options %j are refused', (options, text) => {
  expect(() => new Channel(FIELDS, options)).toThrow(refusal('INVALID_OPTION', text));
});

test('each place is taken once, whichever copy of the channel asks', async () => {
  const channel = new Channel(FIELDS, { writers: 2, readers: { a: [], b: [] } });
  const copy = Channel.open(structuredClone(channel.handle));
  await channel.writer().close();
  copy.writer();
  expect(() => copy.writer()).toThrow('too many writers: it was made for 2');
  channel.reader('a');
  expect(() => copy.reader('a')).toThrow('reader "a" has been opened already');
  expect(() => copy.reader('c')).toThrow("no reader 'c'");
  expect(() => copy.reader()).toThrow('several readers, so name one');
});

test('a closed writer takes nothing, and a reader is read once', async () => {
  const channel = new Channel(FIELDS);
  const [writer, reader] = [channel.writer(), channel.reader()];
  await Promise.all([writer.close(), writer.close()]);
  expect(() => writer.offer(tupleOf(0))).toThrow(refusal('STOPPED', 'has been closed'));
  await expect(writer.ready()).rejects.toEqual(refusal('STOPPED', 'has been closed'));
  await expect(reader.forEach()).rejects.toThrow('forEach takes a function');
  await reader.forEach(() => {});
  await expect(reader.forEach(() => {})).rejects.toThrow('already being read');
});

test('Channel.open refuses other fields, and what is no handle', () => {
  const { handle } = new Channel({ a: 'string' });
  expect(() => Channel.open(handle, { a: 'string?' })).toThrow(
    'The fields differ: the channel was made with { "a": string }, but Channel.open was given { "a": string? }',
  );
  expect(() => Channel.open(JSON.parse(JSON.stringify(handle)))).toThrow("takes a channel's handle");
});

test.each([
  [undefined, 'The address must be an object'],
  [{ port: '80' }, "but has { host: '127.0.0.1', port: '80' }"],
  [{ port: 70_000 }, 'a port from 0 to 65535'],
  [{ port: 0, batchByte: 1 }, 'Did you mean "batchBytes"?'],
  [{ port: 0, secret: 'short' }, 'at least 32 bytes'],
])('the address %j is refused', async (address, text) => {
  await expect(listen(FIELDS, address, () => {})).rejects.toEqual(refusal('INVALID_OPTION', text));
  await expect(connect(FIELDS, address)).rejects.toEqual(refusal('INVALID_OPTION', text));
});
