import { fstatSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { counted } from '../base/amounts.js';
import type { App } from '../index.js';

const REDRAW_MS = 250;
const ERASE_LINE = '\r\x1b[K';

/** Not while someone types the input on that terminal. */
export function canShowProgress(args: readonly string[]): boolean {
  return isatty(2) && process.env.TERM !== 'dumb' && !(args.includes('-') && isatty(0));
}

/** One line on the terminal that counts tuples, and makes way for whatever else is printed there. */
export class ProgressLine {
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;
  private visible = false;
  private printedSinceRedraw = false;
  private cursorAtLineStart = true;
  private last = { tuples: 0, atMs: 0 };

  /** Made before the topology's module loads, to know where everything printed has left the cursor. */
  constructor() {
    beforeEachWrite(process.stderr, (chunk) => this.makeWay(chunk));
    if (process.stdout.isTTY) beforeEachWrite(process.stdout, (chunk) => this.makeWay(chunk));
    // A pipe's reader may print to this terminal at any time once it has been given something.
    else if (!fstatSync(1).isFile()) beforeEachWrite(process.stdout, () => this.stop());
  }

  follow(app: App): void {
    if (this.stopped) return;
    this.last.atMs = performance.now();
    this.timer = setInterval(() => this.redraw(app), REDRAW_MS).unref();
  }

  stop(): void {
    this.stopped = true;
    clearInterval(this.timer);
    this.erase();
  }

  private async redraw(app: App): Promise<void> {
    const { components } = await app.metrics();
    const tuples = Object.values(components).reduce((sum, { emitted }) => sum + emitted, 0);
    const atMs = performance.now();
    const perSecond = ((tuples - this.last.tuples) * 1000) / (atMs - this.last.atMs);
    this.last = { tuples, atMs };
    if (!this.stopped && !this.printedSinceRedraw && this.cursorAtLineStart) {
      this.draw(`${formatCount(tuples)} tuples, ${formatCount(perSecond)}/s, ${counted(app.threads, 'thread')}`);
    }
    this.printedSinceRedraw = false;
  }

  /** A line that wrapped could not be erased. */
  private draw(text: string): void {
    writeSync(2, ERASE_LINE + text.slice(0, (process.stderr.columns || Infinity) - 1));
    this.visible = true;
  }

  private erase(): void {
    if (this.visible) writeSync(2, ERASE_LINE);
    this.visible = false;
  }

  private makeWay(chunk: string | Uint8Array): void {
    this.erase();
    this.printedSinceRedraw = true;
    const ending = chunk.at(-1);
    if (ending !== undefined) this.cursorAtLineStart = ending === '\n' || ending === 0x0a;
  }
}

function beforeEachWrite(stream: NodeJS.WriteStream, listener: (chunk: string | Uint8Array) => void): void {
  const { write } = stream;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    listener(chunk);
    return Reflect.apply(write, stream, [chunk, ...rest]);
  };
}

function formatCount(count: number): string {
  return Math.round(count).toLocaleString('en-US');
}
