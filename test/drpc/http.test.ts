import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { served, socketTo } from './server.js';

const failure = (status, error, message) => [status, { error, errorMessage: expect.stringMatching(message) }];

test("it answers Storm's three forms of request", async () => {
  const { ask, port } = await served();
  expect(await ask('/drpc/exclaim', { body: '\uFEFFhé 🌊' })).toEqual([200, '\uFEFFhé 🌊!']);
  expect(await ask('/drpc/exclaim/a%2Fb%20+%C3%A9?ignored')).toEqual([200, 'a/b +é!']);
  expect(await ask('/drpc/exclaim')).toEqual([200, '!']);
  expect(await ask(`/drpc/${encodeURIComponent('a/"b" ü')}/x`)).toEqual([200, 'x']);
  const response = await fetch(`http://127.0.0.1:${port}/drpc/exclaim/%3Cb%3E`);
  expect([response.headers.get('content-type'), await response.text()]).toEqual(['text/plain; charset=utf-8', '<b>!']);
});

test('a body is in its stated charset, and bad text is refused', async () => {
  const { ask } = await served();
  const body = Buffer.from('é', 'latin1');
  const headers = { 'content-type': 'text/plain; charset=ISO-8859-1' };
  expect(await ask('/drpc/exclaim', { body, headers })).toEqual([200, 'é!']);
  const windows = { 'content-type': 'text/plain; Charset="windows-1252"' };
  expect(await ask('/drpc/exclaim', { body: Buffer.of(0x80), headers: windows })).toEqual([200, '€!']);
  expect(await ask('/drpc/exclaim', { body })).toEqual(failure(400, 'FAILED_REQUEST', /not valid text/));
  expect(await ask('/drpc/exclaim/%E9')).toEqual(failure(400, 'FAILED_REQUEST', /not valid text/));
});

test('fields other than one string travel as JSON', async () => {
  const { ask } = await served();
  expect(await ask('/drpc/add', { body: '{"a":1,"b":2}' })).toEqual([200, '[{"sum":3}]']);
  expect(await ask('/drpc/add', { body: '{"a":1}' })).toEqual([200, '[{"sum":1}]']);
  expect(await ask('/drpc/add', { body: '\uFEFF{"a":1,\r\n"b":2}\r\n' })).toEqual([200, '[{"sum":3}]']);
  expect(await ask('/drpc/value/plain')).toEqual([200, '[{"data":{"list":[1,null]}}]']);
  for (const body of ['one', '[1]', '{"a":"1"}', ''])
    expect(await ask('/drpc/add', { body })).toEqual(failure(400, 'FAILED_REQUEST', /['"]a['"]/));
});

test('a result that would lose something is an error', async () => {
  const { ask } = await served();
  for (const kind of ['map', 'nan', 'date'])
    expect(await ask(`/drpc/value/${kind}`)).toEqual(failure(500, 'INTERNAL_ERROR', /JSON cannot carry/));
  expect(await ask('/drpc/half', { body: '🌊' })).toEqual(failure(500, 'INTERNAL_ERROR', /UTF-8 cannot carry/));
  expect(await ask('/drpc/letters')).toEqual(failure(500, 'INTERNAL_ERROR', /had 0 replies/));
  expect(await ask('/drpc/letters/ab')).toEqual(failure(500, 'INTERNAL_ERROR', /had 2 replies/));
});

test("a bolt's error goes to the log, and not to the client", async () => {
  const warn = vi.fn();
  const { ask } = await served({ logger: { warn } });
  expect(await ask('/drpc/fail/secret')).toEqual(
    failure(400, 'FAILED_REQUEST', /^The tuple failed in "fail"\. [^:]*why$/),
  );
  expect(warn.mock.calls).toEqual([[{ rpc: 'fail' }, 'A DRPC call failed. The tuple failed in "fail": secret']]);
});

test("errors have Storm's types and statuses", async () => {
  const { ask } = await served({ exposeErrors: true });
  expect(await ask('/drpc/fail/broken')).toEqual(failure(400, 'FAILED_REQUEST', /broken/));
  expect(await ask('/drpc/exclam')).toEqual(failure(404, 'FAILED_REQUEST', /Did you mean "exclaim"/));
  expect(await ask('/drpc/__proto__')).toEqual(failure(404, 'FAILED_REQUEST', /no function/));
  expect(await ask('/exclaim')).toEqual(failure(404, 'FAILED_REQUEST', /path must be/));
  expect(await ask('/drpc/exclaim', { method: 'PUT' })).toEqual(failure(405, 'FAILED_REQUEST', /Use GET/));
  const hasty = await served({ timeoutMs: 500 });
  const answers = await Promise.all([1, 2, 3].map(() => hasty.ask('/drpc/narrow/2000')));
  expect(answers.sort()).toEqual([
    failure(503, 'SERVER_SHUTDOWN', /overloaded/),
    failure(504, 'SERVER_TIMEOUT', /timeoutMs/),
    failure(504, 'SERVER_TIMEOUT', /timeoutMs/),
  ]);
});

test.for([
  ['a form or fetch', { origin: 'https://example.com' }],
  ['a sandboxed frame', { origin: 'null' }],
  ['an image or link', { 'sec-fetch-site': 'cross-site' }],
  ['a page on another local port', { 'sec-fetch-site': 'same-site' }],
  ['a browser that sends no fetch metadata', { 'user-agent': 'Mozilla/5.0 (X11; Linux x86_64)' }],
  ['a name that has been pointed at loopback', { host: 'example.com:3774' }],
  ['a name that only begins like loopback', { host: '127.0.0.1.example.com' }],
])('a request from %s is refused before it runs', async ([, headers]) => {
  const { ask, emitted } = await served();
  expect((await ask('/drpc/exclaim/a', { headers }))[0]).toBe(403);
  expect((await ask('/drpc/exclaim', { headers, body: 'a' }))[0]).toBe(403);
  expect(await emitted('exclaim')).toBe(0);
});

test('an address that the user typed, and the names of loopback, are let in', async () => {
  const { ask } = await served();
  const typed = { 'sec-fetch-site': 'none', 'user-agent': 'Mozilla/5.0' };
  for (const headers of [typed, { host: 'LOCALHOST:3774' }, { host: '[::1]:3774' }])
    expect(await ask('/drpc/exclaim/a', { headers })).toEqual([200, 'a!']);
});

test('a body over the limit is refused before it has come, whether or not its length is stated', async () => {
  const { ask, port } = await served({ maxRequestBytes: 100 });
  expect((await ask('/drpc/exclaim', { body: 'x'.repeat(100) }))[0]).toBe(200);
  expect(await ask('/drpc/exclaim', { body: 'x'.repeat(2 ** 22) })).toEqual(failure(413, 'FAILED_REQUEST', /\(100\)/));
  for (const rest of [
    'content-length: 101\r\n\r\n',
    'content-length: 101\r\nexpect: 100-continue\r\n\r\n',
    `transfer-encoding: chunked\r\n\r\n65\r\n${'x'.repeat(101)}\r\n`,
  ]) {
    const { socket } = await socketTo(port);
    socket.write(`POST /drpc/exclaim HTTP/1.1\r\nhost: localhost\r\n${rest}`);
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413/);
  }
});

test('a client that waits for 100 Continue gets it', async () => {
  const { socket, received } = await socketTo((await served()).port);
  socket.write('POST /drpc/exclaim HTTP/1.1\r\nhost: localhost\r\ncontent-length: 2\r\nexpect: 100-continue\r\n\r\n');
  await once(socket, 'data');
  socket.write('hi');
  await vi.waitFor(() => expect(String(received())).toMatch(/^HTTP\/1.1 100.*HTTP\/1.1 200.*hi!$/s), 10_000);
});

test('a request that never ends is cut off, and a slow call is not', async () => {
  const { ask, port } = await served({ receiveTimeoutMs: 200 });
  const { socket, closed } = await socketTo(port);
  socket.write('POST /drpc/exclaim HTTP/1.1\r\nhost: localhost\r\ncontent-length: 2\r\n\r\nx');
  expect(await ask('/drpc/wait/500')).toEqual([200, '500']);
  expect(String(await closed)).toMatch(/^HTTP\/1.1 408/);
});

test('the calls of a client that has gone are not started, pipelined or not, and hold up no close', async () => {
  const { app, ask, port, emitted, server } = await served({ timeoutMs: 60_000 });
  await app.deactivate();
  const { socket, closed } = await socketTo(port);
  socket.end('GET /drpc/exclaim/gone HTTP/1.1\r\nhost: localhost\r\n\r\n'.repeat(20));
  await closed;
  await app.activate();
  expect(await ask('/drpc/exclaim/here')).toEqual([200, 'here!']);
  await server.close();
  expect(await emitted('exclaim')).toBe(1);
});

test('a close waits for every pipelined answer', async () => {
  const { port, server, emitted } = await served();
  const { socket, closed } = await socketTo(port);
  socket.write(
    ['wait/300', 'exclaim/a'].map((path) => `GET /drpc/${path} HTTP/1.1\r\nhost: localhost\r\n\r\n`).join(''),
  );
  await vi.waitUntil(() => emitted('exclaim'), { timeout: 10_000, interval: 2 });
  await server.close();
  expect(String(await closed)).toMatch(/\r\n300HTTP.*\r\na!$/s);
});
