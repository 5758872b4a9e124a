import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createSocketLink } from '../../src/link/socket-link.js';
import { node } from '../cli/processes.js';
import { connectPair, listen, openSide, pattern, SECRET, settings, until } from './socket-helpers.mjs';

// Bundled, since threads cannot import TypeScript. It stays in the package, where it finds the addon.
const PEER = fileURLToPath(new URL('../../out/test/socket-peer.mjs', import.meta.url));
beforeAll(async () => {
  const entryPoints = [fileURLToPath(new URL('socket-peer.mjs', import.meta.url))];
  await build({ entryPoints, outfile: PEER, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
});

const startProcess = (argument) => node([PEER, JSON.stringify(argument)]);

async function runProcess(argument) {
  const { stdout, code, signal } = await startProcess(argument).ended;
  return { output: stdout, exit: signal ?? code };
}

async function linkToProcess(argument) {
  const { port, connections, close } = await listen(argument.transport);
  onTestFinished(close);
  const { child } = startProcess({ ...argument, port });
  await until(() => expect(connections).toHaveLength(1));
  const side = openSide(argument.transport, connections[0]);
  onTestFinished(side.close);
  return { child, ...side };
}

async function expectEcho(reader) {
  reader.send('data', 1, pattern(300_000));
  await until(() => expect(reader.frames.data[0].bytes.equals(pattern(300_000))).toBe(true));
}

describe.each([
  ['driven by its own thread', {}],
  ['on I/O threads, with a secret', { sendThreads: 1, receiveThreads: 1, secret: SECRET }],
])('a link %s', (_, transport) => {
  const onLinux = test.runIf(process.platform === 'linux');

  test('outlasts a blocked thread, with every buffer full in both directions', async () => {
    const byteLength = 4_000_000;
    const tight = { ...transport, heartbeatTimeoutMs: 1500, bufferBytes: 65_536 };
    const { reader, endings } = await linkToProcess({ role: 'block', transport: tight, byteLength, blockMs: 4500 });
    reader.isPaused = true;
    reader.send('data', 0, pattern(byteLength));
    await sleep(2250);
    // From here this side reads, and so must hear heartbeats.
    reader.resume();
    expect(reader.link.data.sender.isEmpty).toBe(false);
    await until(() => expect([reader.frames.data.length, reader.frames.control.length]).toEqual([1, 1]));
    expect(JSON.parse(reader.frames.control[0].bytes)).toEqual({ endings: [], byteLength });
    expect(endings).toEqual([]);
  });

  test('breaks when the other process is stopped', async () => {
    const { child, reader, endings } = await linkToProcess({
      role: 'echo',
      transport: { ...transport, heartbeatTimeoutMs: 1500 },
    });
    await expectEcho(reader);
    child.kill('SIGSTOP');
    reader.send('data', 0, pattern(20_000_000));
    await until(() => expect(endings).toEqual(['nothing was heard from the other side for 1500 ms']));
  });

  test('breaks when the other process is killed', async () => {
    const { child, reader, endings } = await linkToProcess({ role: 'echo', transport });
    await expectEcho(reader);
    child.kill('SIGKILL');
    await until(() => {
      reader.send('data', 0, pattern(1000));
      expect(endings).toEqual([expect.stringMatching(/closed|reset|pipe/)]);
    });
  });

  test('is opened on another thread, and outlives it', async () => {
    const [dialled, accepted] = await connectPair(transport);
    const near = openSide(transport, dialled);
    const far = createSocketLink(settings(transport), 4096, () => {});
    onTestFinished(near.close);
    const thread = new Worker(PEER, { workerData: { role: 'openEnd', end: far.end } });
    await once(thread, 'online');
    far.attach(accepted);
    await expectEcho(near.reader);
    near.reader.send('data', 0, pattern(5_000_000));
    await thread.terminate();
    expect(near.endings).toEqual([]);
    far.close();
    await until(() => expect(near.endings).toHaveLength(1));
  });

  onLinux('leaves no descriptor or thread behind when its thread is terminated', async () => {
    const { output, exit } = await runProcess({ role: 'terminateThreads', transport });
    expect(exit).toBe(0);
    const [before, after] = JSON.parse(output);
    expect(after).toEqual(before);
  });

  onLinux('is not inherited by child processes', async () => {
    const { own, inherited } = JSON.parse((await runProcess({ role: 'listInheritedSockets', transport })).output);
    expect(own).toBeGreaterThanOrEqual(3);
    expect(inherited).toEqual([]);
  });

  test('lets its process end, be it closed or busy', async () => {
    expect((await runProcess({ role: 'closeEverything', transport })).exit).toBe(0);
    expect((await runProcess({ role: 'exitWhileBusy', transport })).exit).toBe(3);
  });
});
