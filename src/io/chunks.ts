import { read as readWithCallback } from 'node:fs';
import { promisify } from 'node:util';
import { LARGEST_READ_BYTES, type ReadBuffers } from './read-buffers.js';

/** Read beyond the expected end, to finish the last line without another read. */
const EXTRA_READ_BYTES = 4 * 1024;

const read = promisify(readWithCallback);

/** From `start` to the end of the file. Reads shrink towards `expectedEnd`, and grow again past it. */
export async function* fileChunks(
  descriptor: number,
  start: number,
  expectedEnd: number,
  buffers: ReadBuffers,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  for (let offset = start; ;) {
    signal.throwIfAborted();
    const target = buffers.take(Math.min(Math.abs(expectedEnd - offset) + EXTRA_READ_BYTES, LARGEST_READ_BYTES));
    const { bytesRead } = await read(descriptor, target, 0, target.length, offset);
    if (bytesRead === 0) return buffers.giveBack(target);
    offset += bytesRead;
    yield target.subarray(0, bytesRead);
  }
}
