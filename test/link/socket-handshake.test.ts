import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { decodeHello, encodeHello, findMismatch, PROTOCOL_VERSION } from '../../src/link/hello.js';
import { MAX_PENDING_HANDSHAKES } from '../../src/link/socket-listener.js';
import { connect, HELLO, IDENTITY, listen, openSide, pattern, SECRET, until } from './socket-helpers.mjs';

const PREAMBLE = Buffer.from('WSPOUT1\0', 'latin1');
const [DATA_PACKET, HELLO_PACKET] = [1, 2];
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const greeting = (hello) => Buffer.concat([PREAMBLE, words(HELLO_PACKET, hello.length), hello]);

async function startListener(transport = {}, options = {}) {
  const server = await listen(transport, options);
  onTestFinished(server.close);
  return server;
}

async function connectRaw(port) {
  const socket = createConnection({ host: '127.0.0.1', port }).resume();
  socket.on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

/** A server that is not a listener of links. */
async function startRawServer(onSocket) {
  const server = createServer((socket) => onSocket(socket.resume().on('error', () => {})));
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

describe('a hello', () => {
  const incarnation = fc.maxSafeNat();
  const hellos = fc.record(
    {
      fingerprint: fc.string({ unit: 'grapheme' }),
      worker: fc.integer(),
      incarnation,
      expectedIncarnation: incarnation,
      link: fc.integer(),
    },
    { noNullPrototype: true },
  );

  test('arrives unchanged', async () => {
    const property = fc.property(hellos, (hello) => {
      expect(decodeHello(encodeHello(hello))).toEqual({ ...hello, version: PROTOCOL_VERSION });
    });
    await fc.assert(property, { seed: 1 });
  });

  test('that is damaged is rejected or read as well-formed, and never throws', async () => {
    const damage = fc.array(fc.tuple(fc.nat(100), fc.nat(255)), { maxLength: 6 });
    const damaged = fc.tuple(hellos, damage, fc.nat(120)).map(([hello, changes, length]) => {
      const bytes = encodeHello(hello).slice(0, length + 1);
      for (const [at, byte] of changes) bytes[at] = byte;
      return bytes;
    });
    const verdicts = new Set();
    const property = fc.property(fc.oneof(damaged, fc.uint8Array({ minLength: 1 })), (bytes) => {
      const hello = decodeHello(bytes);
      verdicts.add(hello === null);
      if (hello === null) return;
      const { fingerprint, ...numbers } = hello;
      expect(fingerprint.length).toBeLessThanOrEqual(bytes.length);
      expect(Object.values(numbers).every(Number.isSafeInteger)).toBe(true);
      expect(findMismatch(HELLO, hello)).toMatch(/^the .* differs: .{1,400}$/s);
    });
    await fc.assert(property, { seed: 2, numRuns: 5000 });
    expect(verdicts.size).toBe(2);
  });
});

describe('a handshake', () => {
  const hasIpv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));

  test.for(['127.0.0.1', 'localhost', '::1'])('over %s tells each side who the other is', async (host, { skip }) => {
    skip(host === '::1' && !hasIpv6);
    const { port, connections } = await startListener({}, { host });
    const connection = await connect(port, {}, { host, hello: { ...HELLO, expectedIncarnation: 7 } });
    onTestFinished(connection.close);
    expect(connection.peer).toEqual({ ...IDENTITY, expectedIncarnation: 0, link: HELLO.link });
    expect(connections.map(({ peer }) => peer)).toEqual([{ ...HELLO, expectedIncarnation: 7 }]);
  });

  test.each([
    ['the fingerprint', {}, {}, { fingerprint: 'another' }, /fingerprint differs.*'another'/],
    ['the incarnation', {}, {}, { expectedIncarnation: 6 }, /incarnation differs.*expected 6.* is 7/],
    ['the secret', { secret: SECRET }, { secret: `${SECRET}!` }, {}, /secret differs/],
    ["the dialler's lack of a secret", { secret: SECRET }, {}, {}, /has a secret, and .* has none/],
    ["the listener's lack of a secret", {}, { secret: SECRET }, {}, /has a secret, and .* has none/],
  ])('names %s on both sides, and is not tried again', async (_, listening, dialling, changes, reason) => {
    const { port, connections, refusals, listener } = await startListener(listening);
    const onRetry = vi.fn();
    const dialled = connect(port, dialling, { hello: { ...HELLO, ...changes }, retry: true, onRetry });
    await expect(dialled).rejects.toMatchObject({ code: 'FATAL', message: expect.stringMatching(reason) });
    await until(() => expect(refusals).toEqual([expect.stringMatching(reason)]));
    expect([listener.refused, connections.length, onRetry.mock.calls.length]).toEqual([1, 0, 0]);
  });

  test('names the protocol version on both sides', async () => {
    const future = greeting(encodeHello(HELLO, PROTOCOL_VERSION + 1));
    const { port, refusals } = await startListener();
    (await connectRaw(port)).write(future);
    await until(() => expect(refusals).toEqual([expect.stringContaining('protocol version differs')]));
    await expect(connect(await startRawServer((socket) => socket.write(future)))).rejects.toThrow('version differs');
  });

  test('is not begun with a fingerprint that is too long to send', async () => {
    const longest = { ...HELLO, fingerprint: 'x'.repeat(3072) };
    const { port } = await startListener({}, { identity: longest });
    onTestFinished((await connect(port, {}, { hello: longest })).close);
    const hello = { ...HELLO, fingerprint: `${longest.fingerprint}x` };
    await expect(listen({}, { identity: hello })).rejects.toMatchObject({ code: 'TOO_LARGE' });
    await expect(connect(port, {}, { hello, retry: true })).rejects.toMatchObject({ code: 'TOO_LARGE' });
  });

  test('keeps the bytes that came in the same packet as the hello', async () => {
    const { port, connections } = await startListener();
    (await connectRaw(port)).write(Buffer.concat([greeting(encodeHello(HELLO)), words(DATA_PACKET, 16, 8, 5, 1, 2)]));
    await until(() => expect(connections).toHaveLength(1));
    const side = openSide({}, connections[0]);
    onTestFinished(side.close);
    await until(() => expect(side.reader.frames.data).toEqual([{ tag: 5, bytes: words(1, 2) }]));
  });
});

describe('dial', () => {
  test('tries again until there is a listener', async () => {
    let attempts = 0;
    const rude = createServer((socket) => socket.resetAndDestroy());
    await once(rude.listen(0, '127.0.0.1'), 'listening');
    const { port } = rude.address();
    await expect(connect(port)).rejects.toMatchObject({ code: 'FAILED' });
    const dialled = connect(port, {}, { retry: true, onRetry: () => attempts++ });
    await until(() => expect(attempts).toBeGreaterThan(2));
    rude.close();
    await expect(connect(port)).rejects.toThrow('Connection refused');
    await startListener({}, { port });
    (await dialled).close();
  });

  test('is aborted in the middle of a handshake, and lets go of its socket', async () => {
    const controller = new AbortController();
    let closed: Promise<unknown> | undefined;
    const port = await startRawServer((socket) => {
      closed = new Promise((resolve) => socket.on('close', resolve));
      controller.abort(new Error('enough'));
    });
    await expect(connect(port, {}, { retry: true, signal: controller.signal })).rejects.toThrow('enough');
    await closed;
  });

  test('gives up on a server that says nothing, and refuses one that speaks another protocol', async () => {
    await expect(connect(await startRawServer(() => {}), { heartbeatTimeoutMs: 100 })).rejects.toThrow(
      'took more than',
    );
    const port = await startRawServer((socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'));
    await expect(connect(port, {}, { retry: true })).rejects.toThrow('does not speak');
  });
});

describe('a listener', () => {
  // The unspecified address, in two spellings. A connection to it would stay on this machine, at this test's own port.
  test.each(['0.0.0.0', '0'])('and a dialler refuse %s without a secret', async (host) => {
    const { port, connections } = await startListener();
    const refusal = { code: 'INVALID_OPTION', message: expect.stringContaining('needs a secret') };
    await expect(listen({}, { host })).rejects.toMatchObject(refusal);
    await expect(connect(port, {}, { host, retry: true })).rejects.toMatchObject(refusal);
    expect(connections).toEqual([]);
  });

  test('says that its port is taken, and frees it when it closes', async () => {
    const { port, listener } = await startListener();
    await expect(listen({}, { port })).rejects.toThrow(`127.0.0.1:${port}: Address already in use`);
    await listener.close();
    await startListener({}, { port });
  });

  test('refuses and counts what it cannot decode, and its links go on', async () => {
    const { port, connections, refusals, listener } = await startListener();
    const near = openSide({}, await connect(port));
    const far = openSide({}, connections[0]);
    for (const side of [near, far]) onTestFinished(side.close);
    const cases = [
      [Buffer.from('GET / HTTP/1.1\r\nHost: localhost\r\n\r\n'), 'does not speak'],
      [greeting(encodeHello(HELLO)).subarray(0, 30), 'closed the connection'],
      [Buffer.concat([PREAMBLE, words(HELLO_PACKET, 2 ** 32 - 1)]), 'malformed packet'],
      [Buffer.concat([PREAMBLE, words(DATA_PACKET, 8, 0, 0)]), 'malformed packet'],
      [greeting(Buffer.alloc(64, 0xff)), 'malformed hello'],
      [greeting(encodeHello({ ...HELLO, fingerprint: 'an older topology' })), 'fingerprint differs'],
    ];
    for (const [index, [bytes, reason]] of cases.entries()) {
      (await connectRaw(port)).end(bytes);
      await until(() => expect(refusals[index]).toContain(reason));
      near.reader.send('data', index, pattern(100));
      await until(() => expect(far.reader.frames.data).toHaveLength(index + 1));
    }
    expect([listener.refused, connections.length, near.endings, far.endings]).toEqual([cases.length, 1, [], []]);
  });

  test('lets a peer in past any number of idle strangers, and drops those in time', async () => {
    const strangers = MAX_PENDING_HANDSHAKES + 20;
    const { port, connections, refusals } = await startListener({ secret: SECRET, heartbeatTimeoutMs: 4000 });
    await Promise.all(Array.from({ length: strangers }, () => connectRaw(port)));
    onTestFinished((await connect(port, { secret: SECRET })).close);
    expect(connections).toHaveLength(1);
    await until(() => expect(refusals).toHaveLength(strangers));
    expect(refusals[0]).toContain('too many handshakes');
    expect(refusals.at(-1)).toContain('took more than 4000 ms');
  });
});
