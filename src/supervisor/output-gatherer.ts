import { LineBuffer } from './output-lines.js';
import { STREAM_NAMES, type StreamName } from './output-protocol.js';

export type OutputSink = (stream: StreamName, bytes: Uint8Array) => void;

const CHUNK_LENGTH = 64 * 1024;
const relayed = new WeakSet<Uint8Array>();

/** Marks another thread's lines, so that a gatherer here does not join them to a line that this thread has begun. */
export function asRelayed(bytes: Uint8Array): Buffer {
  const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  relayed.add(chunk);
  return chunk;
}

/** Takes over this thread's standard streams and console, and hands `sink` their output in chunks of whole lines. */
export class OutputGatherer {
  private readonly buffers = { stdout: new LineBuffer(), stderr: new LineBuffer() };
  /** The stream that was written last. The other has no whole lines waiting, so the two keep their order. */
  private current: StreamName = 'stdout';
  private flushIsDue = false;
  private ended = false;

  constructor(private readonly sink: OutputSink) {
    this.gather();
    shortenConsoleLog();
    process.on('exit', () => this.end());
  }

  /** It begins so. Only the bottom of each stream changes, so callbacks, `cork` and `pipe` stay as Node made them. */
  gather(): void {
    for (const name of STREAM_NAMES) {
      process[name]._writev = undefined;
      process[name]._write = (chunk: string | Uint8Array, encoding, done) => {
        this.write(name, chunk, encoding);
        done();
      };
    }
  }

  /** Sends all that it has, and gives the streams back to Node. */
  release(): void {
    this.sendAll();
    for (const name of STREAM_NAMES)
      for (const method of ['_write', '_writev']) Reflect.deleteProperty(process[name], method);
  }

  flush(): void {
    const buffer = this.buffers[this.current];
    if (buffer.freshLength > 0) this.send(this.current, buffer.takeLines());
  }

  /** Sends unfinished lines too. Later writes, such as those of other exit listeners, go out at once. */
  end(): void {
    this.ended = true;
    this.sendAll();
  }

  private sendAll(): void {
    for (const name of STREAM_NAMES) this.send(name, this.buffers[name].takeAll());
  }

  private write(name: StreamName, chunk: string | Uint8Array, encoding: BufferEncoding): void {
    if (typeof chunk !== 'string' && relayed.has(chunk)) {
      this.flush();
      this.send(name, chunk);
      return;
    }
    if (name !== this.current) this.flush();
    this.current = name;
    const buffer = this.buffers[name];
    if (typeof chunk !== 'string') buffer.addBytes(Buffer.from(chunk));
    else if (encoding === 'utf8') buffer.addText(chunk);
    else buffer.addBytes(Buffer.from(chunk, encoding));

    if (this.ended) this.end();
    else if (buffer.freshLength >= CHUNK_LENGTH) this.flush();
    else if (!this.flushIsDue) this.flushAfterTick();
  }

  private flushAfterTick(): void {
    this.flushIsDue = true;
    process.nextTick(() => {
      this.flushIsDue = false;
      this.flush();
    });
  }

  private send(name: StreamName, bytes: Uint8Array): void {
    if (bytes.byteLength > 0) this.sink(name, bytes);
  }
}

/** Results are printed one string at a time, which needs none of the console's formatting and error guards. */
function shortenConsoleLog(): void {
  const { log } = console;
  const { stdout } = process;
  let mayIndent = false;
  console.log = (...values: unknown[]) => {
    if (values.length === 1 && typeof values[0] === 'string' && !mayIndent) stdout.write(`${values[0]}\n`);
    else log(...values);
  };
  for (const method of ['group', 'groupCollapsed'] as const) {
    const group = console[method];
    console[method] = (...label: unknown[]) => {
      mayIndent = true;
      group(...label);
    };
  }
}
