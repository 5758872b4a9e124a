import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bodyOf } from '../../src/link/link.js';
import { createSocketLink } from '../../src/link/socket-link.js';
import { openMessages } from '../../src/link/socket-messages.js';
import { connectPair, openSide, pattern, Reader, SECRET, settings, until } from './socket-helpers.mjs';

const same = (frames, sent) =>
  frames.length === sent.length &&
  frames.every(({ tag, bytes }, at) => tag === sent[at].tag && bytes.equals(sent[at].bytes));

async function openPair(near = {}, far = near) {
  const connections = await connectPair(near, far);
  const sides = [openSide(near, connections[0]), openSide(far, connections[1])];
  for (const side of sides) onTestFinished(side.close);
  return sides;
}

describe.each([
  ['in the clear', {}],
  ['with a secret', { secret: SECRET }],
  ['on I/O threads', { sendThreads: 2, receiveThreads: 1 }],
  ['on I/O threads, with a secret', { sendThreads: 1, receiveThreads: 2, secret: SECRET }],
])('a socket link %s', (_, mode) => {
  test('carries frames of any length in order, whatever the sizes on each side', async () => {
    const sizes = fc.record({
      ringBytes: fc.constantFrom(4096, 65_536, 1 << 20),
      batchBytes: fc.constantFrom(61, 4096, 1 << 18),
    });
    const length = fc.oneof(fc.nat(40), fc.nat(5000), fc.nat(200_000));
    const frames = fc.array(fc.tuple(fc.constantFrom('data', 'control'), length), { maxLength: 30, size: 'max' });
    const property = fc.property(sizes, sizes, frames, async (near, far, plan) => {
      const sides = await openPair({ ...mode, ...near }, { ...mode, ...far });
      const sent = plan.map(([lane, byteLength], tag) => ({ lane, tag, bytes: pattern(byteLength, tag) }));
      for (const { lane, tag, bytes } of sent) for (const { reader } of sides) reader.send(lane, tag, bytes);
      for (const { reader } of sides) {
        await until(() => expect(reader.frames.data.length + reader.frames.control.length).toBe(sent.length));
        for (const name of ['data', 'control']) {
          expect(
            same(
              reader.frames[name],
              sent.filter(({ lane }) => lane === name),
            ),
          ).toBe(true);
        }
      }
      for (const side of sides) side.close();
    });
    await fc.assert(property, { seed: 4, numRuns: 12, endOnFailure: true });
  });

  test('keeps frames that are sent before either side is attached', async () => {
    const [near, far] = [openSide(mode), openSide(mode)];
    onTestFinished(() => [near, far].map((side) => side.close()));
    const sent = [100, 500_000, 0].map((length, tag) => ({ tag, bytes: pattern(length) }));
    for (const { tag, bytes } of sent) near.reader.send('data', tag, bytes);
    const connections = await connectPair(mode);
    near.socket.attach(connections[0]);
    await new Promise((resolve) => setTimeout(resolve, 20));
    far.socket.attach(connections[1]);
    await until(() => expect(same(far.reader.frames.data, sent)).toBe(true));
  });

  test('ends cleanly only when a slow reader has taken everything in', async () => {
    const [near, far] = await openPair({ ...mode, heartbeatTimeoutMs: 600 });
    far.reader.isPaused = true;
    const sent = Array.from({ length: 40 }, (_, tag) => ({ tag, bytes: pattern(10_000, tag) }));
    for (const { tag, bytes } of sent) near.reader.send('data', tag, bytes);
    near.reader.link.finish();
    near.reader.send('data', 99, pattern(1));
    // Long enough for heartbeats to reach a side that has sent all it has.
    await new Promise((resolve) => setTimeout(resolve, 350));
    expect(near.endings).toEqual([]);
    far.reader.resume();
    await until(() => expect([near.endings, far.endings]).toEqual([[null], [null]]));
    expect(same(far.reader.frames.data, sent)).toBe(true);
  });

  test('loses nothing when both sides finish at once', async () => {
    const sides = [openSide(mode), openSide(mode)];
    for (const side of sides) onTestFinished(side.close);
    const sent = [[{ tag: 1, bytes: pattern(10) }], [{ tag: 2, bytes: pattern(9_000_000) }]];
    sides.forEach(({ reader }, side) => {
      reader.send('data', sent[side][0].tag, sent[side][0].bytes);
      reader.link.finish();
    });
    for (const [side, connection] of (await connectPair(mode)).entries()) sides[side].socket.attach(connection);
    await until(() => expect(sides.map(({ endings }) => endings)).toEqual([[null], [null]]));
    await until(() =>
      expect(sides.map(({ reader }, side) => same(reader.frames.data, sent[1 - side]))).toEqual([true, true]),
    );
  });

  test('reports a break once, keeps what arrived before it, and then discards', async () => {
    const [near, far] = await openPair(mode);
    far.reader.isPaused = true;
    near.reader.send('data', 5, pattern(100));
    await until(() => expect(far.reader.waiter.spin(0)).toBe(true));
    near.socket.close();
    await until(() => expect(far.endings).toHaveLength(1));
    expect(far.endings[0]).toMatch(/closed the connection|reset/);
    far.reader.resume();
    expect(far.reader.frames.data.map(({ tag }) => tag)).toEqual([5]);
    for (const { reader } of [near, far]) {
      for (let count = 0; count < 100; count++) reader.send('data', 0, pattern(100_000));
      expect(reader.link.data.sender.isEmpty).toBe(true);
    }
    expect(near.endings).toEqual([]);
  });
});

test('a link gathers frames until it is told to transmit, or has a batch', async () => {
  const [{ reader: near }, { reader: far }] = await openPair({ batchBytes: 1000 });
  // With no turn of the event loop, only a heartbeat could also move them, so the first check may be tried again.
  const arrivedAfter = (action) => {
    far.frames.data.length = 0;
    action();
    far.waiter.spin(2000);
    far.turn();
    return far.frames.data.length;
  };
  const send = () => near.link.data.sender.send(0, 400, bodyOf(pattern(400)));
  await until(() => {
    arrivedAfter(() => near.link.transmit());
    expect([send, send, send, send, () => near.link.transmit()].map(arrivedAfter)).toEqual([0, 0, 3, 0, 1]);
  });
});

test('a side that finishes too late to be heard is not told of a clean end', async () => {
  const [near, far] = await openPair();
  near.reader.link.finish();
  far.reader.waiter.spin(5000);
  far.reader.send('data', 0, pattern(1));
  far.reader.link.finish();
  await until(() =>
    expect([near.endings, far.endings]).toEqual([[null], [expect.stringContaining('before this side')]]),
  );
});

test('fetch reads without the event loop', async () => {
  const [{ reader: near }, { reader: far }] = await openPair({ secret: SECRET });
  for (let round = 0; round < 1000; round++) {
    near.send('control', round, pattern(8));
    do far.link.fetch();
    while (!far.link.control.receiver.poll((tag) => expect(tag).toBe(round)));
    far.link.control.receiver.release();
  }
});

test('control overtakes data that waits to be written', async () => {
  const [near, far] = [openSide({ ringBytes: 1 << 20 }), openSide()];
  onTestFinished(() => [near, far].map((side) => side.close()));
  const order = [];
  far.reader.onFrame = (lane) => order.push(lane);
  for (let count = 0; count < 50; count++) near.reader.send('data', 0, pattern(10_000));
  near.reader.send('control', 0, pattern(1));
  const connections = await connectPair();
  near.socket.attach(connections[0]);
  far.socket.attach(connections[1]);
  await until(() => expect(order).toHaveLength(51));
  expect(order[0]).toBe('control');
});

test.each([1001, 5_000_000])('a frame of %i bytes breaks a link whose limit is 1000', async (length) => {
  const [near, far] = await openPair({}, { maxFrameBytes: 1000 });
  near.reader.send('data', 1, pattern(1000));
  near.reader.send('data', 2, pattern(length));
  await until(() => expect(far.endings).toEqual([expect.stringContaining(`${length} bytes, and the limit is 1000`)]));
  expect(far.reader.frames.data.map(({ tag }) => tag)).toEqual([1]);
});

test('a sender that waits for room is woken by a break', async () => {
  const [near, far] = await openPair({ bufferBytes: 8192 });
  far.reader.isPaused = true;
  near.reader.send('data', 0, pattern(5_000_000));
  expect(near.reader.link.data.sender.isEmpty).toBe(false);
  far.close();
  await until(() => expect([near.endings.length, near.reader.link.data.sender.isEmpty]).toEqual([1, true]));
});

test('a connection that broke before it was attached breaks its link', async () => {
  const [dialled, accepted] = await connectPair({ heartbeatTimeoutMs: 200 });
  dialled.close();
  await new Promise((resolve) => setTimeout(resolve, 150));
  const side = openSide({}, accepted);
  onTestFinished(side.close);
  await until(() => expect(side.endings).toHaveLength(1));
  expect(() => side.socket.attach(accepted)).toThrow('attached already');
});

test('an end can be opened after its link is closed', () => {
  const socket = createSocketLink(settings(), 4096, () => {});
  socket.close();
  const reader = new Reader(socket.end);
  onTestFinished(() => reader.close());
  reader.send('data', 0, pattern(100_000));
  expect(reader.link.data.sender.isEmpty).toBe(true);
});

describe('messages', () => {
  async function openMessagePair() {
    const connections = await connectPair({ secret: SECRET });
    return connections.map((connection) => {
      const events = [];
      const handlers = { onMessage: (bytes) => events.push(bytes), onClose: (reason) => events.push(reason) };
      return { events, open: () => openMessages(connection, settings({ secret: SECRET }), handlers), connection };
    });
  }

  test('arrive whole and in order, and then comes a clean end', async () => {
    const [near, far] = await openMessagePair();
    const sent = [0, 1, 30_000_000, 70_000, 5].map((length) => pattern(length, length));
    const messages = near.open();
    for (const bytes of sent) messages.send(bytes);
    const closed = messages.close();
    far.open();
    await closed;
    await until(() => expect(far.events.at(-1)).toBe(null));
    expect(near.events).toEqual([null]);
    expect(far.events.slice(0, -1).map((bytes, at) => bytes.equals(sent[at]))).toEqual(sent.map(() => true));
  });

  test('tell a break from a clean end', async () => {
    const [near, far] = await openMessagePair();
    const messages = near.open();
    far.connection.close();
    await messages.close();
    expect(near.events).toEqual([expect.any(String)]);
  });
});
