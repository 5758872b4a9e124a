import { OutputGatherer } from './output-gatherer.js';
import {
  chargeOf,
  MAX_UNWRITTEN_BYTES,
  type OutputMessage,
  STREAM_NAMES,
  TERMINAL_WORD,
  UNWRITTEN_WORD,
} from './output-protocol.js';

export type { OutputMessage };

const TERMINAL_METHODS = [
  'getColorDepth',
  'hasColors',
  'getWindowSize',
  'clearLine',
  'clearScreenDown',
  'cursorTo',
  'moveCursor',
] as const;

/**
 * Sends this thread's output to the host's `OutputRelay`, whose memory `shared` is. Node's own forwarding buffers
 * without bound, and loses what is left when the thread ends. Here the thread blocks while the host is far behind.
 */
export function captureOutput(post: (message: OutputMessage) => void, shared: SharedArrayBuffer): { flush(): void } {
  const words = new Int32Array(shared);
  for (const name of STREAM_NAMES) {
    const [isTerminal, columns, rows] = words.subarray(TERMINAL_WORD[name]);
    if (isTerminal) actAsTerminal(process[name], columns, rows);
  }
  return new OutputGatherer((stream, bytes) => {
    const message: OutputMessage = { type: 'output', stream, bytes };
    waitForRoom(words);
    Atomics.add(words, UNWRITTEN_WORD, chargeOf(message));
    post(message);
  });
}

/** The wait returns at once if the host has subtracted since the load, so no wake-up is missed. */
function waitForRoom(words: Int32Array): void {
  for (;;) {
    const unwrittenBytes = Atomics.load(words, UNWRITTEN_WORD);
    if (unwrittenBytes <= MAX_UNWRITTEN_BYTES) return;
    Atomics.wait(words, UNWRITTEN_WORD, unwrittenBytes);
  }
}

/** A terminal's methods only read the environment and write escape codes, so they work on any stream. */
function actAsTerminal(stream: NodeJS.WriteStream, columns: number, rows: number): void {
  const terminal = process.getBuiltinModule('node:tty').WriteStream.prototype;
  const methods = Object.fromEntries(TERMINAL_METHODS.map((method) => [method, terminal[method]]));
  Object.assign(stream, methods, { isTTY: true, columns, rows });
}
