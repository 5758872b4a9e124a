// The other side, as a process or a thread. Its argument is `{ role, port, transport, end }`.

import { execFileSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { threadsAndDescriptors } from '../support/resources.mjs';
import { connect, connectPair, listen, openSide, pattern, Reader } from './socket-helpers.mjs';

const { role, port, transport, end, ...rest } = isMainThread ? JSON.parse(process.argv[2]) : workerData;

function echo(reader) {
  reader.onFrame = (lane, tag, bytes) => reader.send(lane, tag, bytes);
  return reader;
}

async function keepBusy() {
  const sides = (await connectPair(transport)).map((connection) => openSide(transport, connection));
  for (const { reader } of sides) echo(reader).send('data', 0, pattern(200_000));
}

const roles = {
  echo: async () => echo(openSide(transport, await connect(port, transport)).reader),

  openEnd: () => echo(new Reader(end)),

  /** Fills its buffers, and then runs no JavaScript for a while. */
  async block() {
    const { reader, endings } = openSide(transport, await connect(port, transport));
    reader.send('data', 0, pattern(rest.byteLength));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, rest.blockMs);
    reader.onFrame = (_lane, _tag, bytes) =>
      reader.send('control', 0, Buffer.from(JSON.stringify({ endings, byteLength: bytes.length })));
  },

  /** Has a socket in every state, and keeps making more. */
  async churn() {
    parentPort.postMessage('started');
    const server = await listen(transport);
    await keepBusy();
    for (;;) {
      (await connect(server.port, transport)).close();
      await sleep(1);
    }
  },

  async terminateThreads() {
    const terminateAfter = async (delayMs) => {
      const thread = new Worker(new URL(import.meta.url), { workerData: { role: 'churn', transport } });
      await new Promise((resolve) => thread.once('message', resolve));
      await sleep(delayMs);
      await thread.terminate();
      return threadsAndDescriptors();
    };
    const before = await terminateAfter(50);
    for (let delayMs = 0; delayMs < 40; delayMs += 4) await terminateAfter(delayMs);
    console.log(JSON.stringify([before, await terminateAfter(50)]));
  },

  async exitWhileBusy() {
    await keepBusy();
    setTimeout(() => process.exit(3), 30);
  },

  async closeEverything() {
    for (const connection of await connectPair(transport)) openSide(transport, connection).close();
  },

  async listInheritedSockets() {
    await listen(transport);
    await keepBusy();
    const inChild = execFileSync('ls', ['-l', '/proc/self/fd'], { encoding: 'utf8' });
    const sockets = readdirSync('/proc/self/fd').flatMap((name) => {
      try {
        return readlinkSync(`/proc/self/fd/${name}`).match(/^socket:.*/) ?? [];
      } catch {
        // The descriptor that listed the folder.
        return [];
      }
    });
    console.log(JSON.stringify({ own: sockets.length, inherited: sockets.filter((name) => inChild.includes(name)) }));
    process.exit();
  },
};

await roles[role]();
