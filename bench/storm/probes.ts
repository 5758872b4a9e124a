// The harness's end of the tasks' probes. They connect to a socket file, which a network namespace does not hide.

import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../subjects/storm/probe.js';
import type { Terms } from '../subjects/storm/schedule.js';

const PATIENCE_MS = 90_000;
const POLL_MS = 50;

export async function until(what: string, isThere: () => boolean | Promise<boolean>): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; !(await isThere()); await sleep(POLL_MS)) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}

export class Probes {
  private readonly tasks: { socket: Socket; answers: AsyncIterator<string> }[] = [];
  private readonly server = createServer((socket) => {
    this.tasks.push({ socket, answers: createInterface(socket)[Symbol.asyncIterator]() });
    // `ask` reports it.
    socket.on('error', () => {});
  });

  get connected(): number {
    return this.tasks.length;
  }

  async listen(path: string): Promise<void> {
    await once(this.server.listen(path), 'listening');
  }

  ask(question: 'brief' | 'all' | Terms): Promise<Report[]> {
    const line = `${[question].flat().join(' ')}\n`;
    return Promise.all(
      this.tasks.map(async ({ socket, answers }) => {
        socket.write(line);
        const { value, done } = await answers.next();
        if (done) throw new Error('A task has died');
        return JSON.parse(value);
      }),
    );
  }

  close(): void {
    this.server.close();
    for (const { socket } of this.tasks) socket.destroy();
  }
}
