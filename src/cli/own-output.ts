import { writeSync } from 'node:fs';
import { OutputGatherer } from '../supervisor/output-gatherer.js';
import { STREAM_NAMES } from '../supervisor/output-protocol.js';

const DESCRIPTORS = { stdout: 1, stderr: 2 };
const FULL_PIPE_PAUSE_MS = 1;
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));

/** The main thread's standard streams. */
export class OwnOutput {
  private gatherer: OutputGatherer | undefined;

  /** `onLost` hears each time standard output refuses a write. With standard error gone there is nobody to tell. */
  constructor(private readonly onLost: (error: NodeJS.ErrnoException) => void) {
    process.stdout.on('error', onLost);
    process.stderr.on('error', () => {});
  }

  /** For tasks on this thread: they print as on any other, in large chunks, and wait for a slow reader. */
  serveTasks(): void {
    this.gatherer = new OutputGatherer((stream, bytes) => {
      const error = writeAll(DESCRIPTORS[stream], bytes);
      if (error && stream === 'stdout') this.onLost(error);
    });
  }

  /** Resolves when the system has taken or refused all that was written. `process.exit` would drop the rest. */
  async flush(): Promise<void> {
    this.gatherer?.end();
    await Promise.all(STREAM_NAMES.map((name) => new Promise((resolve) => process[name].write('', resolve))));
  }
}

/** Blocks while a pipe is full, where Node's streams would queue without bound. Returns the error that stopped it. */
function writeAll(descriptor: number, bytes: Uint8Array): NodeJS.ErrnoException | undefined {
  for (let writtenBytes = 0; writtenBytes < bytes.byteLength; ) {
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
