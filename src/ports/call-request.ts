import { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import { type Failure, WaterspoutError } from '../base/errors.js';
import { TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { callTooLarge, PAST_DEADLINE } from '../task/call-limits.js';
import { Request } from './request.js';
import type { RpcPort } from './rpc-port.js';

/** One `call`: its replies, its deadline and its signal. */
export class CallRequest extends Request {
  private replies: unknown[] = [];
  private replyBytes = 0;
  /** Of the attempt under way, or 0. */
  private serial = 0;
  /** Of the latest attempt, if that has failed. */
  private failure: Failure | null = null;
  private isOver = false;
  private timeoutMs = Infinity;
  private deadlineMs = Infinity;
  private stopWatching: (() => void) | null = null;

  constructor(
    private readonly port: RpcPort,
    resolve: (replies: never) => void,
    reject: (error: unknown) => void,
  ) {
    super(resolve, reject);
  }

  watch(timeoutMs: number, signal: AbortSignal | undefined): void {
    const { clock } = this.port;
    const onAbort = () => this.reject(signal?.reason);
    const cancelTimer = timeoutMs === Infinity ? null : clock.after(timeoutMs, () => this.timeOut());
    signal?.addEventListener('abort', onAbort);
    this.timeoutMs = timeoutMs;
    this.deadlineMs = clock.wallMs() + timeoutMs;
    this.stopWatching = () => {
      cancelTimer?.();
      signal?.removeEventListener('abort', onAbort);
    };
  }

  override isWanted(): boolean {
    if (this.deadlineMs !== Infinity && this.port.clock.wallMs() >= this.deadlineMs) this.timeOut();
    return !this.isOver;
  }

  override begin(): Call {
    const { port } = this;
    if (this.failure !== null) {
      this.failure = null;
      this.replies = [];
      this.replyBytes = 0;
    }
    // A replay of a call that has been given up meanwhile is past its deadline, and so is not started.
    if (this.isOver) return new Call(0, port.component, 0);
    this.serial = port.expect(this);
    return new Call(this.serial, port.component, this.deadlineMs);
  }

  reply(tuple: unknown, bytes: number): void {
    this.replyBytes += bytes + TUPLE_OVERHEAD_BYTES;
    if (this.replyBytes > this.port.maxBytes) this.reject(callTooLarge('replies are', this.port.maxBytes));
    else this.replies.push(tuple);
  }

  override attemptFailed(fault: Fault, failure: Failure): boolean {
    this.port.forget(this.serial);
    this.failure = failure;
    if (fault.message === PAST_DEADLINE) this.timeOut();
    else if (fault.message === this.port.tooManyReplies) this.reject(callTooLarge('replies are', this.port.maxBytes));
    return super.attemptFailed(fault, failure) && this.isWanted();
  }

  /** After a failure, it is the dead letter that has been acked. */
  override acked(): void {
    if (this.failure !== null) this.failed(this.failure);
    else if (this.end()) this.resolve(this.replies as never);
  }

  override failed(failure: Failure): void {
    if (!this.isOver) super.failed(failure, this.replies);
  }

  override reject(error: unknown): void {
    if (this.end()) super.reject(error);
  }

  private timeOut(): void {
    if (this.isOver) return;
    const message = `The call to ${JSON.stringify(this.port.name)} was not complete within its timeoutMs (${this.timeoutMs})`;
    this.reject(new WaterspoutError('TIMEOUT', message, { replies: this.replies }));
  }

  /** False if it was over already. */
  private end(): boolean {
    if (this.isOver) return false;
    this.isOver = true;
    this.port.forget(this.serial);
    this.withdraw?.();
    this.stopWatching?.();
    return true;
  }
}
