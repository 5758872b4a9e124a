// Inputs and outputs as Node streams.

import { type Readable, Writable } from 'node:stream';
import type { InputPort } from './input-port.js';
import type { OutputPort } from './output-port.js';
import { OutputStream } from './output-stream.js';
import { Request } from './request.js';

export function readableOf(port: OutputPort, done: Promise<void>): Readable {
  return new OutputStream(port, done);
}

/** A write waits until the topology takes its tuple. The stream finishes when all are acked, and fails with the first that fails. */
export function writableOf(port: InputPort): Writable {
  let pending = 0;
  let finish: (() => void) | null = null;
  let latest: Write | null = null;
  const acked = () => {
    if (--pending === 0) finish?.();
  };
  const failed = (error: unknown) => void stream.destroy(error as Error);
  const stream: Writable = new Writable({
    objectMode: true,
    write(tuple, _encoding, callback) {
      const request = new Write(acked, failed);
      latest = request;
      pending++;
      try {
        // Each stream has at most one tuple in the queue, so it is never refused.
        port.submit(tuple, request, true);
      } catch (error) {
        callback(error as Error);
        return;
      }
      if (request.withdraw === null) callback();
      else request.admitted = callback;
    },
    final(callback) {
      if (pending === 0) callback();
      else finish = callback;
    },
    destroy(error, callback) {
      latest?.withdraw?.();
      callback(error);
    },
  });
  return stream;
}

class Write extends Request {
  admitted: (() => void) | null = null;

  override isWanted(): boolean {
    // Later, or the stream's next write would be emitted ahead of this one.
    if (this.admitted !== null) queueMicrotask(this.admitted);
    return true;
  }
}
