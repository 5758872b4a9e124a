// Connections to a run's own ports from a process that is not part of it.

import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { resolveTransport } from '../../src/base/transport-options.js';
import { dial } from '../../src/link/socket-dial.js';
import { CONTROL_LINK } from '../../src/supervisor/workers/protocol.js';
import { asPeer, finish, freeAddresses, SECRET, stage, startPeers } from './launch.js';

const LISTENING = '0A';
const LOOPBACK_IN_HEX = '0100007F';
const NONSENSE = [Buffer.from('GET / HTTP/1.1\r\nHost: a\r\n\r\n'), Buffer.from([40, 0, 0]), Buffer.alloc(64, 0xff)];

/** Where one process listens, as `[address in hex, port]`. */
function listenersOf(pid) {
  const files = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return [];
    }
  });
  const rows = readFileSync(`/proc/${pid}/net/tcp`, 'utf8').split('\n');
  const own = rows
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => row[3] === LISTENING && files.includes(`socket:[${row[9]}]`));
  return [...new Set(own.map((row) => row[1]))].map((local) => local.split(':'));
}

/** Sends the bytes, and returns all that comes back before the other side hangs up. */
async function answerTo(bytes, host, port) {
  const socket = connect(port, host).end(bytes);
  const chunks = [];
  socket.on('data', (chunk) => chunks.push(chunk)).on('error', () => {});
  await once(socket, 'connect');
  await new Promise((resolve) => socket.on('close', resolve));
  return Buffer.concat(chunks);
}

const wordsOf = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');

test("a host and its workers listen on loopback, and admit nobody who lacks the run's secret", async () => {
  const staged = stage('pair');
  const host = staged.run(['--workers=2', '--threads=1', '--log-level=debug']);
  await host.flows();
  const workers = ['source', 'sink'].flatMap((component) => host.values('open', component));
  for (const pid of [host.child.pid, ...workers]) {
    const listeners = listenersOf(pid);
    expect(listeners).toEqual([[LOOPBACK_IN_HEX, expect.any(String)]]);
    const port = Number.parseInt(listeners[0][1], 16);
    const hello = { fingerprint: 'any', worker: 1, incarnation: 1, expectedIncarnation: 0, link: CONTROL_LINK };
    for (const secret of [false, SECRET]) {
      // A refusal for the fingerprint would mean that the stranger had been heard, and told the right one.
      const refusal = dial({ host: '127.0.0.1', port, transport: resolveTransport({ secret }), hello, retry: false });
      await expect(refusal).rejects.toThrow(/secret/);
    }
    for (const bytes of NONSENSE) expect((await answerTo(bytes, '127.0.0.1', port)).length).toBeLessThan(100);
  }

  for (const pid of workers) {
    const extra = (file) => wordsOf(pid, file).filter((word) => !wordsOf(host.child.pid, file).includes(word));
    expect(extra('cmdline')).toEqual([expect.stringMatching(/worker\.js$/)]);
    expect(extra('environ').filter((variable) => !variable.startsWith('NODE_CHANNEL_'))).toEqual([]);
  }
  await host.flows();
  await finish(staged, host);
  host.expectAllAcked();
  expect(host.values('open', 'sink')).toHaveLength(1);
  expect(host.printed.stderr).not.toMatch(/[\da-f]{64}/);
});

test('nonsense on the ports of peers is refused, logged sparingly, and costs the run nothing', async () => {
  const staged = stage('pair', { restartable: false });
  const { addresses, peers } = await startPeers(staged, 2);
  await peers[1].flows();
  for (const [host, port] of addresses.map((address) => address.split(':')))
    for (let round = 0; round < 10; round++) for (const bytes of NONSENSE) await answerTo(bytes, host, Number(port));
  await peers[1].flows();
  await finish(staged, ...peers);
  peers[0].expectAllAcked();
  for (const peer of peers) {
    const refusals = peer.warnings().filter((line) => /^warn: Refused a connection from .* refused=\d+/.test(line));
    expect(refusals.length).toBeGreaterThan(0);
    expect(refusals.length).toBeLessThan(5);
  }
});

test('a peer with the wrong secret is refused, and neither secret is logged', async () => {
  const staged = stage('pair');
  const addresses = await freeAddresses(2);
  const [first, second] = [SECRET, `${SECRET}?`].map((secret, index) =>
    staged.run([...asPeer(addresses, index), '--log-level=debug'], { env: { WATERSPOUT_SECRET: secret } }),
  );
  expect(await second.exits(1)).toMatch(/Could not connect.*secret/);
  await first.warned('Refused a connection');
  expect(first.printed.stderr + second.printed.stderr).not.toContain(SECRET);
});
