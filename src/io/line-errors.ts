// Errors about one line, and their place.

import { open } from 'node:fs/promises';
import { WaterspoutError } from '../base/errors.js';
import { fileChunks } from './chunks.js';
import { type Encoding, NOT_FOUND } from './encoding.js';
import { ReadBuffers } from './read-buffers.js';
import { nameOf } from './sources.js';

export interface Place {
  readonly path: string;
  readonly offset: number;
  readonly lineNumber: number | undefined;
}

/** True of what a reader or `emit` throws when the line itself is at fault. */
export function isBadLine(error: unknown): error is WaterspoutError {
  return error instanceof WaterspoutError && (error.code === 'INVALID_TUPLE' || error.code === 'TOO_LARGE');
}

export function placed(error: WaterspoutError, { path, offset, lineNumber }: Place): WaterspoutError {
  const place = lineNumber === undefined ? `byte ${offset}` : `line ${lineNumber} (byte ${offset})`;
  return new WaterspoutError(error.code, `${nameOf(path)}, ${place}: ${error.message}`);
}

/** A task sees only its own stripes, so it takes a pass over the file to number a line. */
export async function lineNumberAt(
  path: string,
  offset: number,
  encoding: Encoding,
  signal: AbortSignal,
): Promise<number> {
  const file = await open(path);
  try {
    let lineNumber = 1;
    let leftBytes = offset;
    for await (const chunk of fileChunks(file.fd, 0, offset, new ReadBuffers(), signal)) {
      const bytes = chunk.subarray(0, leftBytes);
      for (let end = encoding.nextLineEnd(bytes, 0); end !== NOT_FOUND; end = encoding.nextLineEnd(bytes, end)) {
        lineNumber++;
      }
      leftBytes -= bytes.length;
      if (leftBytes === 0) break;
    }
    return lineNumber;
  } finally {
    await file.close();
  }
}
