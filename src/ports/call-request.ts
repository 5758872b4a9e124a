import { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import { type Failure, WaterspoutError } from '../base/errors.js';
import { TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { callTooLarge, PAST_DEADLINE } from '../task/call-limits.js';
import { AbortWatch } from './abort-watch.js';
import type { CallOptions } from './call-options.js';
import { Request } from './request.js';
import type { RpcPort } from './rpc-port.js';

interface Deadline {
  readonly timeoutMs: number;
  /** In milliseconds since 1970. */
  readonly atMs: number;
  cancelTimer(): void;
}

/** One `call`: its replies, its deadline and its signal. */
export class CallRequest extends Request {
  /** Of the attempt under way, or 0. The `CallTable` sets it. */
  serial = 0;
  /** Null until the first, since an array that is pushed to takes room for many. */
  private replies: unknown[] | null = null;
  private replyBytes = 0;
  /** Of the latest attempt, if that has failed. */
  private failure: Failure | null = null;
  private isOver = false;
  private deadline: Deadline | null = null;
  private abortWatch: AbortWatch | null = null;

  constructor(
    private readonly port: RpcPort,
    resolve: (replies: never) => void,
    reject: (error: unknown) => void,
  ) {
    super(resolve, reject);
  }

  watch({ timeoutMs = Infinity, signal }: CallOptions): void {
    if (signal !== undefined) {
      if (signal.aborted) throw signal.reason;
      this.abortWatch = AbortWatch.of(signal);
      this.abortWatch.add(this);
    }
    if (timeoutMs === Infinity) return;
    const { clock } = this.port;
    const cancelTimer = clock.after(timeoutMs, () => this.timeOut());
    this.deadline = { timeoutMs, atMs: clock.wallMs() + timeoutMs, cancelTimer };
  }

  override isWanted(): boolean {
    if (this.deadline !== null && this.port.clock.wallMs() >= this.deadline.atMs) this.timeOut();
    return !this.isOver;
  }

  override begin(): Call {
    const { port } = this;
    if (this.failure !== null) {
      this.failure = null;
      this.replies = null;
      this.replyBytes = 0;
    }
    // A replay of a call that has been given up meanwhile is past its deadline, and so is not started.
    if (this.isOver) return new Call(0, port.component, 0);
    port.calls.add(this);
    return new Call(this.serial, port.component, this.deadline?.atMs ?? Infinity);
  }

  reply(tuple: unknown, bytes: number): void {
    this.replyBytes += bytes + TUPLE_OVERHEAD_BYTES;
    if (this.replyBytes > this.port.maxBytes) this.reject(callTooLarge('replies are', this.port.maxBytes));
    else if (this.replies === null) this.replies = [tuple];
    else this.replies.push(tuple);
  }

  override attemptFailed(fault: Fault, failure: Failure): boolean {
    this.port.calls.remove(this);
    this.failure = failure;
    if (fault.message === PAST_DEADLINE) this.timeOut();
    else if (fault.message === this.port.tooManyReplies) this.reject(callTooLarge('replies are', this.port.maxBytes));
    return super.attemptFailed(fault, failure) && this.isWanted();
  }

  /** After a failure, it is the dead letter that has been acked. */
  override acked(): void {
    if (this.failure !== null) this.failed(this.failure);
    else if (this.end()) this.resolve((this.replies ?? []) as never);
  }

  override failed(failure: Failure): void {
    if (!this.isOver) super.failed(failure, this.replies ?? []);
  }

  override reject(error: unknown): void {
    if (this.end()) super.reject(error);
  }

  private timeOut(): void {
    if (this.isOver) return;
    const message = `The call to ${JSON.stringify(this.port.name)} was not complete within its timeoutMs (${this.deadline?.timeoutMs})`;
    this.reject(new WaterspoutError('TIMEOUT', message, { replies: this.replies ?? [] }));
  }

  /** False if it was over already. */
  private end(): boolean {
    if (this.isOver) return false;
    this.isOver = true;
    this.port.calls.remove(this);
    this.withdraw?.();
    this.deadline?.cancelTimer();
    this.abortWatch?.remove(this);
    return true;
  }
}
