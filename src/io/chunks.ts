// Bytes from a descriptor. No read here can wait in libuv's pool, where it would outlive a stop and hold the process.

import * as fs from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { loadBinary } from '../base/binary.js';
import { LARGEST_READ_BYTES, type ReadBuffers } from './read-buffers.js';
import { isStandardInput, STANDARD_INPUT } from './sources.js';

/** Read beyond the expected end, to finish the last line without another read. */
const EXTRA_READ_BYTES = 4 * 1024;
const DEVICE_POLL_MS = 20;

const open = promisify(fs.open);
const fstat = promisify(fs.fstat);
const read = promisify(fs.read);
const close = promisify(fs.close);

/** From `start` to the end of the file. Reads shrink towards `expectedEnd`, and grow again past it. */
export async function* fileChunks(
  descriptor: number,
  start: number,
  expectedEnd: number,
  buffers: ReadBuffers,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  for (let offset = start; ; ) {
    const sizeBytes = Math.min(Math.abs(expectedEnd - offset) + EXTRA_READ_BYTES, LARGEST_READ_BYTES);
    const chunk = await readChunk(descriptor, buffers.take(sizeBytes), offset, signal);
    if (chunk.length === 0) return buffers.giveBack(chunk);
    offset += chunk.length;
    yield chunk;
  }
}

/** Standard input, a FIFO or a device. It goes by the descriptor, since a thread's `process.stdin` is not the real one. */
export async function* streamChunks(path: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  const { O_RDONLY, O_NONBLOCK, O_NOCTTY } = fs.constants;
  const descriptor = isStandardInput(path) ? STANDARD_INPUT : await open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  try {
    const watched = await watch(descriptor);
    yield* watched ? addAbortSignal(signal, watched) : polledChunks(descriptor, signal);
  } finally {
    if (descriptor !== STANDARD_INPUT) await close(descriptor);
  }
}

/**
 * Hands the descriptor to the event loop, if that can watch it. A socket closes what it is given, unless that is standard
 * input. Node would not see that, and close the number again at the thread's exit, so the socket gets a duplicate.
 */
async function watch(descriptor: number): Promise<Readable | undefined> {
  const [{ Socket }, tty, stats] = await Promise.all([import('node:net'), import('node:tty'), fstat(descriptor)]);
  if (stats.isFIFO() || stats.isSocket()) {
    const fd = descriptor === STANDARD_INPUT ? descriptor : loadBinary().duplicateDescriptor(descriptor);
    return new Socket({ fd, readable: true, writable: false });
  }
  return descriptor === STANDARD_INPUT && tty.isatty(descriptor) ? new tty.ReadStream(descriptor) : undefined;
}

async function* polledChunks(descriptor: number, signal: AbortSignal): AsyncGenerator<Buffer> {
  for (;;) {
    try {
      const chunk = await readChunk(descriptor, Buffer.allocUnsafe(LARGEST_READ_BYTES), null, signal);
      if (chunk.length === 0) return;
      yield chunk;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      await delay(DEVICE_POLL_MS, undefined, { signal });
    }
  }
}

async function readChunk(
  descriptor: number,
  target: Buffer,
  offset: number | null,
  signal: AbortSignal,
): Promise<Buffer> {
  signal.throwIfAborted();
  const { buffer, bytesRead } = await read(descriptor, target, 0, target.length, offset);
  return buffer.subarray(0, bytesRead);
}
