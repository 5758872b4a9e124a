import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { serveAdmin } from 'waterspout/admin';
import scenarios from './scenarios.mjs';
import { bearer, serve, serveStarted, TOKEN } from './serve.js';

const READS = ['/', '/metrics', '/overview'];
const statusOf = async (answer) => (await answer).status;
const basic = (password) => ({ authorization: `Basic ${btoa(`anyone:${password}`)}` });

test('it is alive while the tasks open, ready once they have, and gone with the run', async () => {
  const { run, started, get } = await serve(scenarios, 'slowToOpen');
  const statuses = () => Promise.all(['/healthz', '/readyz', '/metrics'].map((path) => statusOf(get(path))));
  expect(await statuses()).toEqual([200, 503, 503]);
  run.open('open');
  const app = await started;
  expect(await statuses()).toEqual([200, 200, 200]);
  await app.stop();
  await expect(get('/healthz')).rejects.toThrow(/ECONNRE/);
});

test('a task that has stalled makes it unhealthy, with the cause, and leaves it alive', async () => {
  const { run, get } = await serveStarted(scenarios, 'stalling');
  expect(await get('/healthz')).toMatchObject({ status: 503, body: '"sink" has stalled: the gate is shut\n' });
  expect(await statusOf(get('/livez'))).toBe(200);
  run.open('gate');
  await run.until(async () => (await statusOf(get('/healthz'))) === 200);
});

test('on loopback it serves its own page and programs, and no other page', async () => {
  const { server, port, get } = await serveStarted(scenarios, 'plain');
  expect(server.url).toBe(`http://127.0.0.1:${port}/`);
  for (const path of READS) {
    expect(await statusOf(get(path))).toBe(200);
    expect(await statusOf(get(path, { host: `localhost:${port}`, origin: `http://localhost:${port}` }))).toBe(200);
    expect(await statusOf(get(path, { host: `other.test:${port}`, origin: `http://other.test:${port}` }))).toBe(403);
    for (const origin of ['http://other.test', 'http://127.0.0.1:1', 'null'])
      expect(await statusOf(get(path, { origin }))).toBe(403);
  }
  expect(await get('/missing')).toMatchObject({ status: 404, body: expect.stringContaining('/metrics') });
});

test('with no token nothing can be changed', async () => {
  const { run, post } = await serveStarted(scenarios, 'plain');
  expect(await post('/stop', bearer())).toMatchObject({
    status: 403,
    body: expect.stringContaining('WATERSPOUT_ADMIN_TOKEN'),
  });
  expect(run.app.isReady).toBe(true);
});

test('with the token a run is paused, resumed and stopped', async () => {
  const { run, get, post } = await serveStarted(scenarios, 'plain', { token: TOKEN });
  const state = async () => (await run.app.observe()).state;
  for (const headers of [{}, bearer('wrong'), bearer(`${TOKEN}x`), basic(TOKEN)])
    expect(await statusOf(post('/deactivate', headers))).toBe(401);
  expect([await statusOf(get('/deactivate', bearer())), await state()]).toEqual([405, 'running']);
  expect([await statusOf(post('/deactivate', bearer())), await state()]).toEqual([200, 'paused']);
  expect([await statusOf(post('/activate', bearer())), await state()]).toEqual([200, 'running']);
  expect([await statusOf(post('/stop', bearer())), await state()]).toEqual([200, 'ended']);
  const { emitted, acked } = await run.counts('source');
  expect(acked).toBe(emitted);
});

test('a stop that runs out of time says what was left', async () => {
  const { run, get, post } = await serveStarted(scenarios, 'stuck', { token: TOKEN, stopTimeoutMs: 300 });
  await run.until(async () => /task_executed_total.* 1$/m.test((await get('/metrics')).body));
  expect(await post('/stop', bearer())).toMatchObject({
    status: 500,
    body: expect.stringContaining('had not returned'),
  });
});

test('beyond loopback all but the probes need the token', async () => {
  const { port, get, post } = await serveStarted(scenarios, 'plain', { listen: '0.0.0.0:0', token: TOKEN });
  for (const path of ['/healthz', '/readyz']) expect(await statusOf(get(path, { host: 'pod.test' }))).toBe(200);
  for (const path of [...READS, '/diagnosis', '/missing']) {
    expect(await get(path)).toMatchObject({ status: 401, headers: { 'www-authenticate': 'Basic realm="Waterspout"' } });
    expect(await statusOf(get(path, basic('wrong')))).toBe(401);
  }
  for (const path of READS)
    for (const headers of [bearer(), basic(TOKEN)]) expect(await statusOf(get(path, headers))).toBe(200);
  expect(await statusOf(post('/deactivate', { ...basic(TOKEN), origin: 'http://other.test' }))).toBe(401);
  expect(await statusOf(post('/deactivate', { ...basic(TOKEN), origin: `http://127.0.0.1:${port}` }))).toBe(200);
});

test('bad options are refused, and a token is never shown', async () => {
  const { run, port } = await serveStarted(scenarios, 'plain');
  const refusals = [
    [{ listen: '0.0.0.0:0' }, /needs a token.*WATERSPOUT_ADMIN_TOKEN/],
    [{ listen: 0, token: 'hunter2' }, /^The option admin.token must be at least 16(?!.*hunter2)/],
    [{ listen: 'nine' }, /port up to 65535/],
    [{ listen: port }, /cannot listen.*EADDRINUSE/],
    [{ port: 0 }, /Unknown option "admin.port"/],
    [undefined, /needs the option listen/],
  ];
  for (const [options, message] of refusals) await expect(serveAdmin(run.app, options)).rejects.toThrow(message);
});

test('idle connections are limited, and do not keep a probe out', async () => {
  const { port, get } = await serveStarted(scenarios, 'plain');
  const idle = [];
  while (idle.length < 300) {
    idle.push(connect(port, '127.0.0.1').resume());
    await once(idle.at(-1), 'connect');
  }
  expect((await get('/healthz')).status).toBe(200);
  await expect.poll(() => idle[0].closed, { timeout: 5000 }).toBe(true);
  for (const socket of idle) socket.destroy();
});
