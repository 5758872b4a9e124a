import { asRelayed } from './output-gatherer.js';
import {
  chargeOf,
  type OutputMessage,
  SHARED_BYTES,
  STREAM_NAMES,
  TERMINAL_WORD,
  UNWRITTEN_WORD,
} from './output-protocol.js';

export type { OutputMessage };

/** Calls `done` once the message has been written, or has failed to be. */
export type OutputWriter = (message: OutputMessage, done: () => void) => void;

function ignore(): void {}

export const writeToOwnStreams: OutputWriter = (message, done) => {
  const stream = process[message.stream];
  stream.write(asRelayed(message.bytes), (error) => {
    // The 'error' event follows. As with the host's own console.log, it must not crash a host that does not listen.
    if (error) stream.off('error', ignore).once('error', ignore);
    done();
  });
};

/** The host's side of one thread's output: writes it to the host's own streams, and lets the thread go on. */
export class OutputRelay {
  /** For the thread's `captureOutput`. */
  readonly shared = new SharedArrayBuffer(SHARED_BYTES);
  private readonly words = new Int32Array(this.shared);
  private writesInFlight = 0;
  private readonly waitingForDrain: (() => void)[] = [];

  constructor(private readonly writeOutput = writeToOwnStreams) {
    for (const name of STREAM_NAMES) {
      const { isTTY, columns, rows } = process[name];
      if (isTTY) this.words.set([1, columns, rows], TERMINAL_WORD[name]);
    }
  }

  write(message: OutputMessage): void {
    const chargeBytes = chargeOf(message);
    this.writesInFlight++;
    this.writeOutput(message, () => this.settle(chargeBytes));
  }

  /** Resolves once every message given so far has been written, or has failed to be. */
  drained(): Promise<void> {
    if (this.writesInFlight === 0) return Promise.resolve();
    return new Promise((resolve) => this.waitingForDrain.push(resolve));
  }

  private settle(chargeBytes: number): void {
    Atomics.sub(this.words, UNWRITTEN_WORD, chargeBytes);
    Atomics.notify(this.words, UNWRITTEN_WORD);
    if (--this.writesInFlight > 0) return;
    for (const resolve of this.waitingForDrain.splice(0)) resolve();
  }
}
