import { expect, onTestFinished, test } from 'vitest';
import { start, Topology } from 'waterspout';
import { serveDrpc } from 'waterspout/drpc';
import { waterspoutRun } from '../cli/processes.js';
import { rejectionOf } from '../support/placements.js';
import { sleep } from '../support/scenario.mjs';
import dying from './dying.mjs';
import { execute, result } from './frames.js';
import topology from './functions.mjs';
import { ask, served, socketTo } from './server.js';

async function started(declare) {
  const own = new Topology('own', import.meta.url);
  declare(own);
  const app = await start(own, { threads: 0 });
  onTestFinished(() => app.stop());
  return (options) => serveDrpc(app, own, { listen: [0], ...options });
}

const mirror = (own, name, output) => {
  const input = own.input(name, { output });
  own.rpc(name, input, input);
};

test('it listens on loopback unless told otherwise, on every address given', async () => {
  const { server } = await served({ listen: [0, '0', '127.0.0.1:0'] });
  expect(server.addresses.map(({ host }) => host)).toEqual(['127.0.0.1', '127.0.0.1', '127.0.0.1']);
  for (const { port } of server.addresses) expect(await ask(port, '/drpc/exclaim/a')).toEqual([200, 'a!']);
});

test('an rpc that strings cannot carry is refused at the start, unless it is left out', async () => {
  const serve = await started((own) => {
    mirror(own, 'text', JSON.parse('{"__proto__":"string"}'));
    mirror(own, 'image', { pixels: 'bytes' });
  });
  await expect(serve()).rejects.toMatchObject({
    code: 'INVALID_TOPOLOGY',
    message: expect.stringContaining('"image": its request has the bytes field "pixels"'),
  });
  const [{ port }] = (await serve({ rpcs: ['text'] })).addresses;
  expect(await ask(port, '/drpc/text/a')).toEqual([200, 'a']);
  expect((await ask(port, '/drpc/image/a'))[0]).toBe(404);
});

test('a topology with no rpc is refused', async () => {
  const serve = await started((own) => own.input('in', { output: {} }));
  await expect(serve()).rejects.toThrow('DRPC has nothing to serve');
});

test('bad options are refused, and a port that is taken frees the others', async () => {
  const { app, port } = await served();
  const free = await serveDrpc(app, topology, { listen: [0] });
  await free.close();
  for (const [options, message] of [
    [undefined, /needs the option listen/],
    [{ listen: 3772 }, /must be a list/],
    [{ listen: ['localhost'] }, /HOST:PORT/],
    [{ listen: [':3772'] }, /HOST:PORT/],
    [{ listen: [65_536] }, /HOST:PORT/],
    [{ listen: [0], rpcs: ['exclam'] }, /Did you mean "exclaim"/],
    [{ listen: [0], timeout: 1 }, /Did you mean "timeoutMs"/],
    [{ listen: [free.addresses[0].port, port] }, /cannot listen.*EADDRINUSE/],
  ]) {
    const error = await rejectionOf(serveDrpc(app, topology, options));
    expect(error).toMatchObject({ code: 'INVALID_OPTION', message: expect.stringMatching(message) });
  }
  expect((await serveDrpc(app, topology, { listen: [free.addresses[0].port] })).addresses).toEqual(free.addresses);
});

test('a connection past maxConnections is dropped', async () => {
  const { port } = await served({ maxConnections: 1 });
  const first = await socketTo(port);
  expect(await (await socketTo(port)).closed).toHaveLength(0);
  expect(first.socket.destroyed).toBe(false);
});

test.for(['server', 'app'])('ending the %s answers the calls under way, and then hangs up', async (which) => {
  const { app, server, port, ask, started } = await served();
  const [idle, busy] = await Promise.all([socketTo(port), socketTo(port)]);
  busy.socket.write(execute(1, 'wait', '600'));
  await started('wait');
  const answer = ask('/drpc/narrow/300');
  await started('narrow');
  await (which === 'app' ? app.stop() : server.close());
  expect(await Promise.all([answer, busy.closed, idle.closed])).toEqual([[200, '300'], result(1, '600'), Buffer.of()]);
});

test('waterspout run --drpc serves both protocols, and drains at a signal', async () => {
  const { child, printed, untilPrinted, ended } = waterspoutRun(
    'test/drpc/functions.mjs',
    '--drpc',
    '0',
    '--threads',
    1,
  );
  await untilPrinted('stderr', '\n');
  const port = Number(/DRPC is listening host='127.0.0.1' port=(\d+)/.exec(printed.stderr)[1]);
  expect(await ask(port, '/drpc/exclaim/a')).toEqual([200, 'a!']);
  const { socket, received, closed } = await socketTo(port);
  socket.write(Buffer.concat([execute(1, 'wait', '500'), execute(2, 'exclaim', 'b')]));
  while (received().length === 0) await sleep(2);
  child.kill('SIGTERM');
  expect(await closed).toEqual(Buffer.concat([result(2, 'b!'), result(1, '500')]));
  expect(await ended).toMatchObject({ code: 143, stderr: expect.not.stringMatching(/warning/i) });
});

test('waterspout run --drpc fails at a bad address', async () => {
  const { ended } = waterspoutRun('test/drpc/functions.mjs', '--drpc', 'nowhere', '--threads', 0);
  expect(await ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("HOST:PORT or [IPV6]:PORT, not 'nowhere'"),
  });
});

test('what a thread dies of goes to the log, and not to the client', async () => {
  const warnings = [];
  const logger = { debug() {}, info() {}, error() {}, warn: (_, message) => warnings.push(message) };
  const app = await start(dying, { threads: 1, logger });
  onTestFinished(() => app.stop());
  const [{ port }] = (await serveDrpc(app, dying, { listen: [0], logger })).addresses;
  const [status, { errorMessage }] = await ask(port, '/drpc/die/a');
  expect([status, errorMessage]).toEqual([400, expect.not.stringContaining('hunter2')]);
  expect(warnings).toContainEqual(expect.stringMatching(/^A DRPC call failed.*hunter2/s));
});
