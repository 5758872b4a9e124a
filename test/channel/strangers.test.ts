// A peer that passes the handshake, and then sends what no writer would.

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { value } from 'waterspout';
import { connect } from 'waterspout/channel';
import { describeFields, parseChannelFields, signatureOf } from '../../src/channel/fields.js';
import { memoryOf, ROW_BYTES_AT, TEXT_UNITS_AT, WIDE_AT } from '../../src/codec/batch-layout.js';
import { BatchWriter } from '../../src/codec/batch-writer.js';
import { valueWriter } from '../../src/codec/value/index.js';
import * as tags from '../../src/codec/value/tags.js';
import { bodyOf } from '../../src/link/link.js';
import { createSocketLink, openSocketLink } from '../../src/link/socket-link.js';
import { refusal } from '../codec/edge.js';
import { connect as dial, HELLO, settings } from '../link/socket-helpers.mjs';
import { collect, range, sendAll } from './helpers.mjs';
import { serve } from './serve.js';

const FIELDS = { x: value() };
const fingerprint = describeFields(signatureOf(parseChannelFields(FIELDS)));

function batchOf(write) {
  const writer = new BatchWriter();
  write(writer);
  const memory = memoryOf(Buffer.alloc(writer.seal()));
  writer.copyTo(memory, 0);
  return memory.bytes;
}

const writeValue = valueWriter();
const GOOD = batchOf((writer) => writeValue(writer, 'a string that goes in the text'));

function withHeader(at, number) {
  const bytes = Buffer.from(GOOD);
  bytes.writeInt32LE(number, at);
  return bytes;
}

/** Rows made of bytes, of [int32] and of strings. */
const rows = (...parts) =>
  batchOf((writer) => {
    for (const part of parts) {
      if (typeof part === 'string') writer.string(part);
      else if (Array.isArray(part)) writer.int32(part[0]);
      else writer.byte(part);
    }
  });
const repeat = (count, ...parts) => range(count).flatMap(() => parts);
const shape = (json) => [tags.NEW_SHAPE, tags.FIRST_SHAPE, json];

/** What the server's reader makes of a good batch and then `bytes`. */
async function afterSending(server, index, bytes, lane = 'data') {
  const connection = await dial(server.port, {}, { hello: { ...HELLO, fingerprint } });
  const socket = createSocketLink(settings(), 1 << 20, () => {});
  socket.attach(connection);
  const link = openSocketLink(socket.end, null);
  link.data.sender.send(0, GOOD.length, bodyOf(GOOD));
  link[lane].sender.send(0, bytes.length, bodyOf(bytes));
  if (lane === 'data') link.finish();
  else link.transmit();
  const received = await collect(await server.reader(index));
  link.close();
  socket.close();
  return received;
}

test.each([
  ['nothing', Buffer.alloc(0), 'header'],
  ['no rows', rows(), 'header'],
  ['rows beyond the frame', withHeader(ROW_BYTES_AT, 2 ** 31 - 1), 'header'],
  ['negative rows', withHeader(ROW_BYTES_AT, -12), 'header'],
  ['text beyond the frame', withHeader(TEXT_UNITS_AT, 1 << 19), 'header'],
  ['a strange width', withHeader(WIDE_AT, 32), 'header'],
  ['half a number', rows(tags.NUMBER, 1), 'middle of a value'],
  ['half a string', rows(tags.STRING, 200, 1), 'middle of a value'],
  ['a string beyond the text', rows(tags.STRING, 255, [1 << 19]), 'outside its text'],
  ['a negative string', rows(tags.STRING, 255, [-1]), 'outside its text'],
  ['huge bytes', rows(tags.BUFFER, [2 ** 31 - 1]), 'counts more'],
  ['negative bytes', rows(tags.BUFFER, [-5]), 'counts more'],
  ...[tags.ARRAY, tags.INT32_ARRAY, tags.NUMBER_ARRAY, tags.MAP, tags.SET, tags.OBJECT].map((tag) => [
    `a huge count after tag ${tag}`,
    rows(tag, [2 ** 31 - 1]),
    'counts more',
  ]),
  ['arrays that each claim all the rest', rows(...repeat(1000, tags.ARRAY, [4000])), 'counts more'],
  ['endless nesting', rows(...repeat(30_000, tags.ARRAY, [1])), 'call stack'],
  ['an unknown shape', rows(tags.FIRST_SHAPE + 9), ''],
  ['keys that are no strings', rows(...shape('[["a"]]'), tags.NULL), 'list of keys'],
  ['very long keys', rows(...shape(JSON.stringify(['k'.repeat(5000)])), tags.NULL), 'list of keys'],
  ['shapes without end', rows(tags.ARRAY, [300], ...repeat(300, ...shape('[]'))), 'too many shapes'],
])('a batch with %s costs only its connection', async (_, bytes, text) => {
  const server = await serve(FIELDS);
  const neighbour = await connect(FIELDS, { port: server.port });
  const { seen, error } = await afterSending(server, 1, bytes);
  expect(seen).toHaveLength(1);
  expect(error).toEqual(refusal('FAILED', 'malformed batch'));
  expect(error.message).toContain(text);
  await sendAll(neighbour, [{ x: 1 }]);
  expect(await collect(await server.reader(0))).toEqual({ seen: [{ x: 1 }] });
});

test('a frame on the lane that channels do not use breaks the connection', async () => {
  const { error } = await afterSending(await serve(FIELDS), 0, GOOD, 'control');
  expect(error).toEqual(refusal('FAILED', 'stray frame'));
});

test('a damaged batch is either read or refused', async () => {
  const server = await serve(FIELDS);
  const sample = [{ list: range(20), map: new Map([[1n << 80n, Buffer.alloc(9)]]) }, '水'.repeat(20), new Set([0.5])];
  const sound = batchOf((writer) => writeValue(writer, sample));
  const damage = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  let [connections, refused] = [0, 0];
  for (const changes of await fc.sample(damage, { seed: 4, numRuns: 150 })) {
    const bytes = Buffer.from(sound);
    for (const [at, byte] of changes) bytes[at] = byte;
    const { error } = await afterSending(server, connections++, bytes);
    if (error === undefined) continue;
    expect(error).toEqual(refusal('FAILED', 'malformed batch'));
    refused++;
  }
  expect(refused).toBeGreaterThan(30);
});
