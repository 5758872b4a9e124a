import type { Socket } from 'node:net';
import type { Client } from './client.js';
import type { Service } from './service.js';
import { outcomeFrame, readCall, type ThriftCall, unknownMethodFrame } from './thrift-messages.js';
import { FrameCutter } from './thrift-wire.js';

/** With this many answers not yet written, a connection is not read. */
const MOST_UNANSWERED = 64;

/** One client of Storm's DRPC over Thrift. It may stay connected and idle for as long as it likes. */
export class ThriftConnection {
  private readonly socket: Socket;
  private readonly frames: FrameCutter;
  private receiveTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly service: Service,
    private readonly client: Client,
  ) {
    this.socket = client.socket;
    this.frames = new FrameCutter(service.limits.maxRequestBytes, (frame) => this.answer(readCall(frame)));
  }

  start(): void {
    const { socket } = this;
    socket.on('data', (chunk: Buffer) => this.receive(chunk));
    socket.on('end', () => socket.destroySoon());
    socket.on('close', () => this.stopTimer());
  }

  private receive(chunk: Buffer): void {
    try {
      this.frames.push(chunk);
      this.pace();
    } catch {
      // After a bad frame, nothing says whom to answer or where the next begins. Storm hangs up too.
      this.socket.destroy();
    }
  }

  /** A frame that has begun must end in time, unless it is this side that has stopped reading. */
  private pace(): void {
    const { socket } = this;
    if (this.client.unanswered >= MOST_UNANSWERED || socket.destroyed) {
      socket.pause();
      this.stopTimer();
      return;
    }
    if (socket.isPaused()) socket.resume();
    if (!this.frames.isMidFrame) return;
    this.receiveTimer ??= setTimeout(() => socket.destroy(), this.service.limits.receiveTimeoutMs);
  }

  private stopTimer(): void {
    clearTimeout(this.receiveTimer);
    this.receiveTimer = undefined;
  }

  private answer(call: ThriftCall): void {
    const { client } = this;
    this.stopTimer();
    client.unanswered++;
    if (call.method !== 'execute') this.write(unknownMethodFrame(call));
    else if (call.refusal) this.write(outcomeFrame(call, call.refusal));
    else
      void this.service
        .execute(call.name, call.args, client)
        .then((outcome) => this.write(outcomeFrame(call, outcome)));
  }

  /** Answers that are ready together share a system call. */
  private write(frame: Buffer): void {
    const { socket } = this;
    if (this.client.unanswered > 1 && socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    socket.write(frame, this.onWritten);
  }

  private readonly onWritten = (): void => {
    this.client.answered();
    this.pace();
  };
}
