import type { Socket } from 'node:net';
import { DrpcError } from './errors.js';
import type { Service } from './service.js';
import { callReader, resultFrame, type ThriftCall, unknownMethodFrame } from './thrift-messages.js';

/** With this many answers not yet written, a connection is not read. */
const MOST_UNANSWERED = 64;

/** One client of Storm's DRPC over Thrift. It may stay connected and idle for as long as it likes. */
export class ThriftConnection {
  private readonly read: (chunk: Buffer) => void;
  private unanswered = 0;
  private unparsedBytes = 0;
  private receiveTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly service: Service,
    private readonly socket: Socket,
    private readonly departure: AbortSignal,
  ) {
    this.read = callReader(service.limits.maxRequestBytes, (call, byteLength) => {
      this.unparsedBytes -= byteLength;
      this.stopTimer();
      service.track(this.answer(call));
    });
  }

  start(): void {
    const { socket } = this;
    socket.on('data', (chunk: Buffer) => this.receive(chunk));
    socket.on('end', () => socket.destroySoon());
    socket.on('close', () => this.stopTimer());
  }

  private receive(chunk: Buffer): void {
    this.unparsedBytes += chunk.length;
    try {
      this.read(chunk);
      this.pace();
    } catch {
      // After a bad frame, nothing says whom to answer or where the next begins. Storm hangs up too.
      this.socket.destroy();
    }
  }

  /** A frame that has begun must end in time, unless it is this side that has stopped reading. */
  private pace(): void {
    const { socket } = this;
    if (this.unanswered >= MOST_UNANSWERED || socket.destroyed) {
      socket.pause();
      this.stopTimer();
      return;
    }
    socket.resume();
    if (this.unparsedBytes === 0) return;
    this.receiveTimer ??= setTimeout(() => socket.destroy(), this.service.limits.receiveTimeoutMs);
  }

  private stopTimer(): void {
    clearTimeout(this.receiveTimer);
    this.receiveTimer = undefined;
  }

  private async answer(call: ThriftCall): Promise<void> {
    this.unanswered++;
    const frame = call.method === 'execute' ? resultFrame(call, await this.execute(call)) : unknownMethodFrame(call);
    await new Promise((resolve) => this.socket.write(frame, resolve));
    this.unanswered--;
    this.pace();
  }

  private execute({ strings }: ThriftCall): Promise<string | DrpcError> {
    const [name = '', args = ''] = [strings.get(1), strings.get(2)];
    return this.service.execute(name, args, this.departure).catch(DrpcError.from);
  }
}
