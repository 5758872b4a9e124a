import { Readable } from 'node:stream';
import { Queue } from '../base/queue.js';
import type { OutputPort } from './output-port.js';

const READ_AHEAD_TUPLES = 256;

/** By a run's `done`. A `then` for each stream could not be taken back, and would keep them all until the run is over. */
const openStreams = new WeakMap<Promise<void>, Set<OutputStream>>();

function streamsEndingWith(done: Promise<void>): Set<OutputStream> {
  const known = openStreams.get(done);
  if (known) return known;
  const streams = new Set<OutputStream>();
  const endAll = (end: (stream: OutputStream) => void) => {
    openStreams.delete(done);
    for (const stream of streams) end(stream);
  };
  openStreams.set(done, streams);
  done.then(
    () => endAll((stream) => stream.endWhenCaughtUp()),
    (error) => endAll((stream) => stream.failWhenRead(error)),
  );
  return streams;
}

/** A tuple is acked once it is in the stream's buffer. What is there when the stream is destroyed goes back to the output. */
export class OutputStream extends Readable {
  /** The same tuples as in the stream's own buffer, which cannot be read once it is destroyed. */
  private readonly buffered = new Queue<unknown>();
  private readonly leave: (unused: readonly unknown[]) => void;
  private readonly fellows: Set<OutputStream>;
  private room: PromiseWithResolvers<void> | null = null;
  private failure: Error | null = null;

  constructor(
    private readonly port: OutputPort,
    done: Promise<void>,
  ) {
    super({ objectMode: true, highWaterMark: READ_AHEAD_TUPLES });
    this.leave = port.subscribe((tuple) => this.receive(tuple));
    this.fellows = streamsEndingWith(done).add(this);
  }

  async endWhenCaughtUp(): Promise<void> {
    await this.port.caughtUp();
    this.push(null);
  }

  /** What it has buffered has been acked, so the error comes after that. */
  failWhenRead(error: Error): void {
    this.failure = error;
    if (this.readableLength === 0) this.destroy(error);
  }

  /** Node calls `_read` for every free place. Waiting for half of them saves a promise for each tuple. */
  override read(size?: number): unknown {
    const tuple = super.read(size);
    if (this.readableLength <= READ_AHEAD_TUPLES / 2) this.makeRoom();
    if (this.failure !== null) this.failWhenRead(this.failure);
    return tuple;
  }

  override _read(): void {}

  override _destroy(error: Error | null, callback: (error: Error | null) => void): void {
    const { buffered } = this;
    this.fellows.delete(this);
    this.forgetRead();
    this.leave(Array.from({ length: buffered.length }, () => buffered.shift()));
    this.makeRoom();
    callback(error);
  }

  private receive(tuple: unknown): Promise<void> | undefined {
    this.buffered.push(tuple);
    const hasRoom = this.push(tuple);
    this.forgetRead();
    this.room = hasRoom || this.destroyed ? null : Promise.withResolvers<void>();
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
