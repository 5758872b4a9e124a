// Runs the scenarios through the command line, in processes that a test can signal.

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { CLI, launch, project } from '../cli/processes.js';

const SCENARIOS = fileURLToPath(new URL('scenarios.mjs', import.meta.url));

export const SECRET = 'a secret that only these tests know';
// Peers need one, and every process that a test starts inherits it.
vi.stubEnv('WATERSPOUT_SECRET', SECRET);

/** Short enough to wait for, and long enough for a loaded machine. */
export const QUICK_HEARTBEAT = ['--transport-heartbeat-timeout-ms', 1500];

export const until = (condition, timeout = 20_000) => vi.waitUntil(condition, { timeout, interval: 10 });

/** A scenario with its gates, which all the processes that run it share. */
export function stage(scenario, params = {}) {
  const path = project({});
  const json = JSON.stringify({ ...params, scenario, folder: path() });
  return {
    open: (gate) => writeFileSync(path(gate), ''),
    /** `wrapper` is a command that ends by executing its arguments. */
    run(flags, { env = {}, wrapper = [] } = {}) {
      const [command, ...args] = [...wrapper, process.execPath, CLI, 'run', SCENARIOS, '--params', json, ...flags];
      return observe(launch(command, args.map(String), { env: { ...process.env, ...env } }));
    },
  };
}

function observe(launched) {
  const { child, printed } = launched;
  const values = (event, component) =>
    [...printed.stderr.matchAll(new RegExp(`^info: ${event} .*component='${component}'.* value=(\\d+)`, 'gm'))].map(
      ([, value]) => Number(value),
    );
  const warnings = () => printed.stderr.match(/^warn: .*/gm) ?? [];
  const waitFor = (condition, what) =>
    until(condition).catch(() => expect.fail(`Waited in vain for ${what}:\n${withoutNotes(printed.stderr)}`));
  async function noted(event, component, count = 1) {
    await waitFor(() => values(event, component).length >= count, `${count} of "${event}" from ${component}`);
    return values(event, component)[count - 1];
  }
  // Workers that have outlived their host are still in its group, and hold its pipes open.
  let isClosed = false;
  void launched.ended.then(() => (isClosed = true));
  onTestFinished(() => void (isClosed || signalGroup('SIGKILL')));
  const signalGroup = (signal) => process.kill(-child.pid, signal);
  return {
    ...launched,
    values,
    noted,
    signalGroup,
    warnings,
    said: (pattern) => waitFor(() => pattern.test(printed.stderr), pattern),
    warned: (text, count = 1) => waitFor(() => warnings().filter((line) => line.includes(text)).length >= count, text),
    /** Waits for tuples that arrive from now on. */
    flows: (component = 'sink') => noted('flowing', component, values('flowing', component).length + 2),
    async kill() {
      child.kill('SIGKILL');
      await launched.ended;
    },
    async exits(code) {
      const ended = await launched.ended;
      expect(ended.code, withoutNotes(ended.stderr)).toBe(code);
      return ended.stderr;
    },
    expectAllAcked: (component = 'source') => expectSettled((event) => values(event, component)),
  };
}

/** Of the last life of a source, which must have closed. */
export function expectSettled(valuesOf) {
  expect(valuesOf('emitted').at(-1)).toBeGreaterThan(0);
  expect([valuesOf('unacked').at(-1), valuesOf('strayAcks').at(-1)]).toEqual([0, 0]);
}

const withoutNotes = (stderr) => stderr.replace(/^info: flowing.*\n/gm, '');

/** Loopback addresses with a host of their own, so that no other socket is given the port while its peer is down. */
export async function freeAddresses(count) {
  const host = `127.${[process.pid >> 16, process.pid >> 8, process.pid].map((part, at) => (part & 255) + (at ? 0 : 1)).join('.')}`;
  const servers = Array.from({ length: count }, () => createServer().listen(0, host));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const addresses = servers.map((server) => `${host}:${server.address().port}`);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return addresses;
}

export const asPeer = (addresses, index, threads = 1) => ['--peers', addresses, '--index', index, '--threads', threads];

/** Starts every peer. `peer(index)` starts one again. */
export async function startPeers(staged, count, flags = [], options = {}) {
  const addresses = await freeAddresses(count);
  const peer = (index) => staged.run([...asPeer(addresses, index), ...flags], options);
  return { addresses, peer, peers: addresses.map((_, index) => peer(index)) };
}

/** Ends the input, and expects every process to end well. */
export async function finish(staged, ...runs) {
  staged.open('enough');
  for (const run of runs) await run.exits(0);
}
