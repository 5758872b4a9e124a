import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { range, sleep } from '../support/scenario.mjs';
import { CALL, EXCEPTION, execute, frame, int32, REPLY, result } from './frames.js';
import { served, socketTo } from './server.js';

async function answerTo(port, request) {
  const { socket } = await socketTo(port);
  socket.write(request);
  const [answer] = await once(socket, 'data');
  return answer;
}

test('execute gives its result, however the bytes are cut', async () => {
  const { socket, received } = await socketTo((await served()).port);
  socket.setNoDelay();
  for (const byte of execute(7, 'exclaim', 'hé 🌊')) {
    socket.write(Buffer.of(byte));
    await sleep(1);
  }
  await vi.waitFor(() => expect(received()).toEqual(result(7, 'hé 🌊!')), 10_000);
});

test('an unknown field is skipped, and missing arguments are empty', async () => {
  const request = frame(CALL, 'execute', 1, { 1: 'exclaim', 9: { 1: 5 } });
  expect(await answerTo((await served()).port, request)).toEqual(result(1, '!'));
});

test('each of many calls on one connection is answered under its own number', async () => {
  const { socket, received } = await socketTo((await served()).port);
  socket.write(Buffer.concat(range(3000).map((n) => execute(n, 'exclaim', `${n}`))));
  const expected = range(3000).map((n) => result(n, `${n}!`));
  await vi.waitUntil(() => received().length === Buffer.concat(expected).length, 10_000);
  const all = received();
  expect(expected.filter((answer) => !all.includes(answer))).toEqual([]);
});

test.for([
  ['letters', '', 0, 'A function whose reply is one string must reply once, and this call had 0 replies'],
  ['wait', '2000', 2, 'The call to "wait" was not complete within its timeoutMs (500)'],
  ['fail', 'broken', 3, 'The tuple failed in "fail": broken'],
])('%s throws a DRPCExecutionException with its type', async ([name, args, type, message]) => {
  const { port } = await served({ timeoutMs: name === 'wait' ? 500 : 20_000, exposeErrors: true });
  expect(await answerTo(port, execute(1, name, args))).toEqual(
    frame(REPLY, 'execute', 1, { 1: { 1: message, 2: type } }),
  );
});

test('arguments that are not UTF-8 are refused, and the connection goes on', async () => {
  const { socket, received } = await socketTo((await served()).port);
  socket.write(Buffer.concat([execute(1, 'exclaim', Buffer.from('é', 'latin1')), execute(2, 'exclaim', 'é')]));
  await vi.waitUntil(() => received().includes(result(2, 'é!')), 10_000);
  expect(String(received())).toContain('not valid text');
});

test('another method is an application exception', async () => {
  expect(await answerTo((await served()).port, frame(CALL, 'fetchRequest', 4, { 1: 'exclaim' }))).toEqual(
    frame(EXCEPTION, 'fetchRequest', 4, { 1: 'The one method is execute', 2: 1 }),
  );
});

test.for([
  ['says that it is too long', int32(101)],
  ['is empty', int32(0)],
  ['is no message', Buffer.concat([int32(8), Buffer.alloc(8, 0xff)])],
  ['is no call', result(1, 'a')],
  ['has a negative length', Buffer.concat([frame(CALL, 'execute', 1, {}), int32(-1)])],
])('a frame that %s ends its connection, and no other', async ([, bytes]) => {
  const { port } = await served({ maxRequestBytes: 100, receiveTimeoutMs: 60_000 });
  const { socket, closed } = await socketTo(port);
  socket.write(bytes);
  await closed;
  expect(await answerTo(port, execute(1, 'exclaim', 'a'))).toEqual(result(1, 'a!'));
});

test('a frame that never ends is cut off, and a client that is idle is not', async () => {
  const { port } = await served({ receiveTimeoutMs: 100 });
  const [stalled, unused, used] = await Promise.all(range(3).map(() => socketTo(port)));
  used.socket.write(execute(1, 'exclaim', 'a'));
  stalled.socket.write(execute(1, 'exclaim', 'a').subarray(0, -1));
  expect(await stalled.closed).toHaveLength(0);
  await sleep(300);
  for (const { socket, received } of [unused, used]) {
    socket.write(execute(2, 'exclaim', 'b'));
    await vi.waitUntil(() => received().includes(result(2, 'b!')), 10_000);
  }
});

test('a client that reads no answers is read no further', async () => {
  const { port, emitted, started } = await served();
  const { socket } = await socketTo(port);
  socket.pause();
  const request = execute(1, 'exclaim', 'x'.repeat(100_000));
  for (const _call of range(2000)) socket.write(request);
  await started('exclaim');
  await sleep(500);
  expect(await emitted('exclaim')).toBeLessThan(500);
});
