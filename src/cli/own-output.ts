import { writeSync } from 'node:fs';
import type { App } from '../index.js';
import { OutputGatherer } from '../supervisor/output-gatherer.js';
import { STREAM_NAMES } from '../supervisor/output-protocol.js';

const DESCRIPTORS = { stdout: 1, stderr: 2 };
const FULL_PIPE_PAUSE_MS = 1;
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));

/** The main thread's standard streams. */
export class OwnOutput {
  private gatherer: OutputGatherer | undefined;
  /** The rebalances under way that may leave tasks on this thread. */
  private homecomings = 0;

  /** `onLost` hears each time standard output refuses a write. With standard error gone there is nobody to tell. */
  constructor(private readonly onLost: (error: NodeJS.ErrnoException) => void) {
    process.stdout.on('error', onLost);
    process.stderr.on('error', () => {});
  }

  /** Serves the run's tasks whenever they are on this thread. Rebalances must go through the app that it returns. */
  follow(app: App): App {
    if (app.threads === 0) this.serveTasks();
    const rebalance: App['rebalance'] = async (change, options) => {
      // With no workers, the run may go back to the 0 threads that it was given.
      const homecomings = Number(change.threads === 0 || change.workers === 0 || app.threads === 0);
      this.homecomings += homecomings;
      try {
        if (homecomings > 0) {
          this.serveTasks();
          // Behind a write that Node still has, the tasks' output would queue without bound.
          await streamsDrained();
        }
        await app.rebalance(change, options);
      } finally {
        this.homecomings -= homecomings;
        if (this.homecomings === 0 && app.threads > 0) this.gatherer?.release();
      }
    };
    return Object.assign(Object.create(app), { rebalance });
  }

  /** Resolves when the system has taken or refused all that was written. `process.exit` would drop the rest. */
  async flush(): Promise<void> {
    this.gatherer?.end();
    await streamsDrained();
  }

  /** They print as on any other thread, in large chunks, and wait for a slow reader. */
  private serveTasks(): void {
    this.gatherer?.gather();
    this.gatherer ??= new OutputGatherer((stream, bytes) => {
      const error = writeAll(DESCRIPTORS[stream], bytes);
      if (error && stream === 'stdout') this.onLost(error);
    });
  }
}

function streamsDrained(): Promise<unknown> {
  return Promise.all(STREAM_NAMES.map((name) => new Promise((resolve) => process[name].write('', resolve))));
}

/** Blocks while a pipe is full, where Node's streams would queue without bound. Returns the error that stopped it. */
function writeAll(descriptor: number, bytes: Uint8Array): NodeJS.ErrnoException | undefined {
  for (let writtenBytes = 0; writtenBytes < bytes.byteLength;) {
    try {
      writtenBytes += writeSync(descriptor, bytes, writtenBytes);
    } catch (thrown) {
      const error = thrown as NodeJS.ErrnoException;
      if (error.code !== 'EAGAIN') return error;
      Atomics.wait(NEVER_NOTIFIED, 0, 0, FULL_PIPE_PAUSE_MS);
    }
  }
  return undefined;
}
