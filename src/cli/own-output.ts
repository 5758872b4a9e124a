import { OutputGatherer } from '../supervisor/output-gatherer.js';
import { STREAM_NAMES } from '../supervisor/output-protocol.js';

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
    const writers = { stdout: blockingWriter(process.stdout, this.onLost), stderr: blockingWriter(process.stderr) };
    this.gatherer = new OutputGatherer((stream, bytes) => writers[stream](bytes));
  }

  /** Resolves when the system has taken or refused all that was written. `process.exit` would drop the rest. */
  async flush(): Promise<void> {
    this.gatherer?.end();
    await Promise.all(STREAM_NAMES.map((name) => new Promise((resolve) => process[name].write('', resolve))));
  }
}

/** Node queues writes to a full pipe without bound, and has only this undocumented switch to make them wait. */
function blockingWriter(stream: NodeJS.WriteStream, onError?: (error: Error) => void): (bytes: Uint8Array) => void {
  (stream as { _handle?: { setBlocking?(blocking: boolean): void } })._handle?.setBlocking?.(true);
  const write = stream._write.bind(stream);
  return (bytes) => write(bytes, 'buffer' as BufferEncoding, (error) => error && onError?.(error));
}
