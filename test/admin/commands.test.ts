import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, node, project } from '../cli/processes.js';
import { asPeer, freeAddresses, until } from '../workers/launch.js';
import { ODD } from './scenarios.mjs';
import { ask, TOKEN } from './serve.js';

const SCENARIOS = fileURLToPath(new URL('scenarios.mjs', import.meta.url));

const cli = (args, token = TOKEN, env = {}) =>
  node([CLI, ...args.map(String)], { env: { ...process.env, ...env, WATERSPOUT_ADMIN_TOKEN: token } });

async function runWithAdmin(scenario, ...flags) {
  const run = cli([
    'run',
    SCENARIOS,
    '--params',
    JSON.stringify({ scenario, folder: project({})() }),
    '--admin',
    0,
    ...flags,
  ]);
  await run.untilPrinted('stderr', '/\n');
  const [, url, port] = /The dashboard is at (http:.*:(\d+)\/)/.exec(run.printed.stderr);
  const ready = () => until(async () => (await ask(port, '/readyz')).status === 200);
  return { ...run, url, port, ready };
}

test("doctor shows a stuck task in another worker with its stack, and keeps the terminal's controls out", async () => {
  const { port, ready } = await runWithAdmin('stuck', '--workers', 2, '--threads', 1);
  await ready();
  let findings = [];
  await until(async () => {
    findings = JSON.parse((await cli(['doctor', `127.0.0.1:${port}`, '--json']).ended).stdout);
    return /waitForTheGate/.test(findings[0]?.evidence);
  }, 45_000);
  expect(findings).toMatchObject([{ kind: 'stuck', component: `stuck ${ODD}`, advice: expect.any(String) }]);
  const { code, stdout } = await cli(['doctor', port]).ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^1\. stuck: "stuck a.*\n.*in one call.*→ /s)]);
  expect(stdout).not.toContain('\u001b');
}, 90_000);

test('deactivate, activate and stop steer a run, and only with its token', async () => {
  const run = await runWithAdmin('plain', '--threads', 1);
  await run.ready();
  expect(await cli(['stop', run.port], '').ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/401.*WATERSPOUT_ADMIN_TOKEN/),
  });
  expect(await cli(['deactivate', run.url], `${TOKEN}\r\n`).ended).toMatchObject({
    code: 0,
    stdout: 'The spouts are paused.\n',
  });
  expect(await cli(['doctor', run.port]).ended).toMatchObject({ code: 0, stdout: 'No findings.\n' });
  expect((await cli(['activate', run.port]).ended).code).toBe(0);
  expect(await cli(['stop', run.port]).ended).toMatchObject({ code: 0, stdout: expect.stringContaining('stopped') });
  expect((await run.ended).code).toBe(0);
  expect(await cli(['doctor', run.port]).ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/No run answers.*--admin/),
  });
}, 60_000);

test('rebalance takes the flags of run but not its variables, and tells of a refusal', async () => {
  const { port, ready } = await runWithAdmin('movable', '--threads', 1);
  await ready();
  const rebalance = (...flags) => cli(['rebalance', port, ...flags], TOKEN, { WATERSPOUT_THREADS: '3' }).ended;
  expect(await rebalance('--parallelism', 'count=4', '--workers', 2, '--timeout-ms', 'Infinity')).toMatchObject({
    code: 0,
    stdout: 'The run now has 2 workers of 1 thread.\n  "source": 1 task\n  "count": 4 tasks\n',
  });
  for (const [flags, reason] of [
    [[], /needs --parallelism, --threads or --workers/],
    [['--threads', 'Infinity'], /threads.* must be.*Infinity/],
    [['--parallelism', 'source=2'], /400.*A spout keeps its number of tasks/],
  ]) {
    expect(await rebalance(...flags)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(reason) });
  }
}, 60_000);

test.each(['stop', 'doctor'])('%s does not take some other server for a run', async (command) => {
  const server = createServer((_request, response) => response.setHeader('content-type', 'application/json').end('[]'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  expect(await cli([command, server.address().port]).ended).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('is not the admin endpoint of a run'),
  });
});

test('any peer shows the whole run, and only worker 0 gives it to Prometheus', async () => {
  const addresses = await freeAddresses(2);
  const second = await runWithAdmin('plain', ...asPeer(addresses, 1));
  expect([(await ask(second.port, '/healthz')).status, (await ask(second.port, '/readyz')).status]).toEqual([200, 503]);
  const first = await runWithAdmin('plain', ...asPeer(addresses, 0));
  await Promise.all([first.ready(), second.ready()]);
  const { activity } = JSON.parse((await ask(second.port, '/overview')).body);
  expect(activity).toMatchObject({ peer: 1, threads: [{ worker: 0 }, { worker: 1 }], machines: [{ workers: [0, 1] }] });
  expect((await ask(first.port, '/metrics')).body).toMatch(/task_executed_total\{component="sink".*worker="1"/);
  expect((await ask(second.port, '/metrics')).body.match(/^# TYPE \w+/gm)).toEqual(['# TYPE waterspout_state']);
  expect((await cli(['stop', second.port]).ended).code).toBe(0);
  expect([(await first.ended).code, (await second.ended).code]).toEqual([0, 0]);
}, 60_000);
