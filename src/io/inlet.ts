// Bytes from standard input, a FIFO or a device, taken only when they are asked for.
// No read here can wait in libuv's pool, where it would outlive a stop and hold the process.

import * as fs from 'node:fs';
import type { OnReadOpts, Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { loadBinary } from '../base/binary.js';
import { isStandardInput, STANDARD_INPUT } from './sources.js';

const DEVICE_POLL_MS = 20;
/** What a pipe holds. */
const PIPE_BYTES = 64 * 1024;
const END = Buffer.alloc(0);

const open = promisify(fs.open);
const fstat = promisify(fs.fstat);
const read = promisify(fs.read);
const close = promisify(fs.close);

/** It goes by the descriptor, since a thread's `process.stdin` is not the real one. */
export class Inlet {
  /** Null if the event loop cannot watch the descriptor. */
  private socket: Socket | null = null;
  private readonly arrivals: (Buffer | Error)[] = [];
  private wake = () => {};

  /** A socket sets memory aside for each read at the end of the one before, so a new size is one read late. */
  private constructor(
    private readonly descriptor: number,
    public sizeBytes: number,
  ) {}

  static async open(path: string, sizeBytes: number): Promise<Inlet> {
    const { O_RDONLY, O_NONBLOCK, O_NOCTTY } = fs.constants;
    const descriptor = isStandardInput(path) ? STANDARD_INPUT : await open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    const inlet = new Inlet(descriptor, sizeBytes);
    await inlet.watch().catch(async (error) => {
      await inlet.close();
      throw error;
    });
    return inlet;
  }

  /** Empty at the end. Null if `interruption` came first, and then nothing has been taken. */
  read(interruption: AbortSignal): Promise<Buffer | null> {
    return this.socket ? this.awaitArrival(this.socket, interruption) : this.poll(interruption);
  }

  /** Empty if there is none just now. */
  tryReadByte(): Buffer {
    const byte = Buffer.alloc(1);
    try {
      return byte.subarray(0, fs.readSync(this.descriptor, byte));
    } catch (error) {
      if (!isDry(error)) throw error;
      return END;
    }
  }

  async close(): Promise<void> {
    this.socket?.destroy();
    if (this.descriptor !== STANDARD_INPUT) await close(this.descriptor);
  }

  private async watch(): Promise<void> {
    const arrive = (arrival: Buffer | Error) => {
      this.arrivals.push(arrival);
      this.socket?.pause();
      this.wake();
      return true;
    };
    this.socket = await socketOf(this.descriptor, {
      buffer: () => Buffer.allocUnsafe(Math.min(this.sizeBytes, PIPE_BYTES)),
      callback: (length, buffer) => arrive((buffer as Buffer).subarray(0, length)),
    });
    this.socket
      ?.pause()
      .on('error', arrive)
      .on('end', () => arrive(END));
  }

  private async awaitArrival(socket: Socket, interruption: AbortSignal): Promise<Buffer | null> {
    if (this.arrivals.length === 0 && !interruption.aborted) {
      await new Promise<void>((resolve) => {
        this.wake = () => resolve();
        interruption.addEventListener('abort', this.wake);
        socket.resume();
      });
      interruption.removeEventListener('abort', this.wake);
      socket.pause();
    }
    const arrival = this.arrivals.shift() ?? null;
    if (arrival instanceof Error) throw arrival;
    return arrival;
  }

  private async poll(interruption: AbortSignal): Promise<Buffer | null> {
    while (!interruption.aborted) {
      try {
        const { buffer, bytesRead } = await read(this.descriptor, { buffer: Buffer.allocUnsafe(this.sizeBytes) });
        return buffer.subarray(0, bytesRead);
      } catch (error) {
        if (!isDry(error)) throw error;
        await delay(DEVICE_POLL_MS);
      }
    }
    return null;
  }
}

const isDry = (error: unknown) => (error as NodeJS.ErrnoException).code === 'EAGAIN';

/**
 * A socket closes what it is given, unless that is standard input. Node would not see that, and close the number again at
 * the thread's exit, so the socket gets a duplicate.
 */
async function socketOf(descriptor: number, onread: OnReadOpts): Promise<Socket | null> {
  const [net, tty, stats] = await Promise.all([import('node:net'), import('node:tty'), fstat(descriptor)]);
  const options = { readable: true, writable: false, onread };
  if (stats.isFIFO() || stats.isSocket()) {
    const fd = descriptor === STANDARD_INPUT ? descriptor : loadBinary().duplicateDescriptor(descriptor);
    return new net.Socket({ ...options, fd });
  }
  return descriptor === STANDARD_INPUT && tty.isatty(descriptor) ? new tty.ReadStream(descriptor, options) : null;
}
