// Inputs and outputs as Node streams.

import { type Readable, Writable } from 'node:stream';
import { WaterspoutError } from '../base/errors.js';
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
      else request.callback = callback;
    },
    final(callback) {
      if (pending === 0) callback();
      else finish = callback;
    },
    destroy(error, callback) {
      latest?.withdraw?.();
      // Until it is told, the stream holds back the callbacks of later writes and of `end`.
      latest?.answer(error ?? new WaterspoutError('STOPPED', 'The stream was destroyed before this tuple was taken'));
      callback(error);
    },
  });
  return stream;
}

class Write extends Request {
  /** The stream's, while it waits in the queue. */
  callback: ((error?: Error) => void) | null = null;

  answer(error?: Error): void {
    const { callback } = this;
    this.callback = null;
    callback?.(error);
  }

  override isWanted(): boolean {
    // Later, or the stream's next write would be emitted ahead of this one.
    queueMicrotask(() => this.answer());
    return true;
  }
}
