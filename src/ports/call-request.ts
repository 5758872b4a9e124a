import { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import { type Failure, WaterspoutError } from '../base/errors.js';
import { TUPLE_OVERHEAD_BYTES } from '../flow/credit-window.js';
import { callTooLarge, PAST_DEADLINE } from '../task/call-limits.js';
import { AbortWatch } from './abort-watch.js';
import type { CallOptions } from './call-options.js';
import type { Deadline } from './deadline.js';
import { type Ticket, treeFailed } from './request.js';
import type { RpcPort } from './rpc-port.js';

/** One `call`: its replies, its deadline and its signal. */
export class CallRequest implements Ticket {
  withdraw: (() => void) | null = null;
  /** Of the attempt under way, or 0. The `CallTable` sets it. */
  serial = 0;
  /** Null until the first, since an array that is pushed to takes room for many. */
  private replies: unknown[] | null = null;
  private replyBytes = 0;
  /** Of the latest attempt, if that has failed. */
  private setback: { readonly failure: Failure; readonly cause: unknown } | null = null;
  private isOver = false;
  private deadline: Deadline | null = null;
  private placeInDeadline = 0;
  private abortWatch: AbortWatch | null = null;

  constructor(
    private readonly port: RpcPort,
    private readonly onReplies: (replies: unknown[]) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Throws if the call is over before it has begun. */
  watch({ timeoutMs = Infinity, signal }: CallOptions): void {
    if (signal !== undefined) {
      if (signal.aborted) throw signal.reason;
      this.abortWatch = AbortWatch.of(signal);
      this.abortWatch.add(this);
    }
    if (timeoutMs === Infinity) return;
    if (timeoutMs <= 0) throw this.timedOut(timeoutMs);
    this.deadline = this.port.deadlineIn(timeoutMs);
    this.placeInDeadline = this.deadline.join(this);
  }

  isWanted(): boolean {
    if (this.deadline !== null && this.port.clock.wallMs() >= this.deadline.atMs) this.timeOut();
    return !this.isOver;
  }

  begin(): Call {
    const { port } = this;
    if (this.setback !== null) {
      this.setback = null;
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

  attemptFailed(fault: Fault, failure: Failure): boolean {
    this.port.calls.remove(this);
    this.setback = { failure, cause: fault.cause };
    if (fault.message === PAST_DEADLINE) this.timeOut();
    else if (fault.message === this.port.tooManyReplies) this.reject(callTooLarge('replies are', this.port.maxBytes));
    return this.isWanted();
  }

  /** After a failure, it is the dead letter that has been acked. */
  acked(): void {
    if (this.setback !== null) this.failed(this.setback.failure);
    else if (this.end()) this.onReplies(this.replies ?? []);
  }

  failed(failure: Failure): void {
    if (!this.isOver) this.reject(treeFailed(failure, this.setback?.cause, this.replies ?? []));
  }

  reject(error: unknown): void {
    if (this.end()) this.onError(error);
  }

  timeOut(): void {
    if (!this.isOver) this.reject(this.timedOut(this.deadline?.timeoutMs));
  }

  private timedOut(timeoutMs: number | undefined): WaterspoutError {
    const message = `The call to ${JSON.stringify(this.port.name)} was not complete within its timeoutMs (${timeoutMs})`;
    return new WaterspoutError('TIMEOUT', message, { replies: this.replies ?? [] });
  }

  /** False if it was over already. */
  private end(): boolean {
    if (this.isOver) return false;
    this.isOver = true;
    this.port.calls.remove(this);
    this.withdraw?.();
    this.deadline?.leave(this.placeInDeadline);
    this.abortWatch?.remove(this);
    return true;
  }
}
