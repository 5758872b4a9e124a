// What a thread's output writer and the host's relay agree on.

export const STREAM_NAMES = ['stdout', 'stderr'] as const;
export type StreamName = (typeof STREAM_NAMES)[number];

export interface OutputMessage {
  readonly type: 'output';
  readonly stream: StreamName;
  readonly bytes: Uint8Array;
}

// The shared memory, as 32-bit words:
//
//   0          1                2                3             4                5                6
//   unwritten  stdout is a TTY  stdout columns   stdout rows   stderr is a TTY  stderr columns   stderr rows
//
// The thread adds to `unwritten` before it posts, and waits on it. The host subtracts and notifies once it has written.
// The host fills in the other words before the thread starts.
export const UNWRITTEN_WORD = 0;
export const TERMINAL_WORD: Readonly<Record<StreamName, number>> = { stdout: 1, stderr: 4 };
export const SHARED_BYTES = 7 * Int32Array.BYTES_PER_ELEMENT;

export const MAX_UNWRITTEN_BYTES = 1024 * 1024;
const MESSAGE_OVERHEAD_BYTES = 512;

/** What a message counts for until it is written: a short one holds more memory than its bytes, and the word is small. */
export function chargeOf(message: OutputMessage): number {
  return Math.min(message.bytes.byteLength, MAX_UNWRITTEN_BYTES) + MESSAGE_OVERHEAD_BYTES;
}
