import { Readable } from 'node:stream';
import { type Deferred, deferred } from '../base/promises.js';
import { Queue } from '../base/queue.js';
import type { OutputPort } from './output-port.js';

const READ_AHEAD_TUPLES = 256;

/** A tuple is acked once it is in the stream's buffer. What is there when the stream is destroyed goes back to the output. */
export class OutputStream extends Readable {
  /** The same tuples as in the stream's own buffer, which cannot be read once it is destroyed. */
  private readonly buffered = new Queue<unknown>();
  private readonly leave: (unused: readonly unknown[]) => void;
  private room: Deferred<void> | null = null;

  constructor(port: OutputPort, done: Promise<void>) {
    super({ objectMode: true, highWaterMark: READ_AHEAD_TUPLES });
    this.leave = port.subscribe((tuple) => this.receive(tuple));
    done.then(
      () => port.caughtUp().then(() => this.push(null)),
      (error) => this.destroy(error),
    );
  }

  /** Node calls `_read` for every free place. Waiting for half of them saves a promise for each tuple. */
  override read(size?: number): unknown {
    const tuple = super.read(size);
    if (this.readableLength <= READ_AHEAD_TUPLES / 2) this.makeRoom();
    return tuple;
  }

  override _read(): void {}

  override _destroy(error: Error | null, callback: (error: Error | null) => void): void {
    const { buffered } = this;
    this.forgetRead();
    this.leave(Array.from({ length: buffered.length }, () => buffered.shift()));
    this.makeRoom();
    callback(error);
  }

  private receive(tuple: unknown): Promise<void> | undefined {
    this.buffered.push(tuple);
    const hasRoom = this.push(tuple);
    this.forgetRead();
    this.room = hasRoom || this.destroyed ? null : deferred();
    return this.room?.promise;
  }

  private forgetRead(): void {
    while (this.buffered.length > this.readableLength) this.buffered.shift();
  }

  private makeRoom(): void {
    this.room?.resolve();
    this.room = null;
  }
}
