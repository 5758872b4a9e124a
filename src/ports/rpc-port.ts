import { SEVERAL_CALLS } from '../ack/call.js';
import type { Clock } from '../base/clock.js';
import { WaterspoutError } from '../base/errors.js';
import { preview } from '../base/preview.js';
import { compileMeasure, type Measure } from '../codec/measure.js';
import type { BoltOut } from '../task/bolt-out.js';
import type { BoltTask } from '../task/bolt-task.js';
import { callTooLarge } from '../task/call-limits.js';
import { nameOfStream } from '../topology/refusal.js';
import { CallRequest } from './call-request.js';
import type { InputPort } from './input-port.js';

export interface CallOptions {
  /** From now, queueing included. By default only `messageTimeoutMs` applies, from when the call is started. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** Serials stay small integers, and wrap long after any call that had one is over. */
const SERIAL_MASK = 2 ** 30 - 1;

/** The bolt behind `topology.rpc`. It starts calls, and hands each reply to the call whose tree it is in. */
export class RpcPort {
  readonly component: number;
  readonly clock: Clock;
  readonly maxBytes: number;
  /** What a bolt fails with when it replies too much. */
  readonly tooManyReplies: string;
  private readonly measure: Measure;
  private readonly calls = new Map<number, CallRequest>();
  private lastSerial = 0;

  constructor(
    { node, runtime }: BoltTask,
    readonly name: string,
    private readonly input: InputPort,
  ) {
    const { stream } = node.inputs[0];
    this.component = node.index;
    this.clock = runtime.clock;
    this.maxBytes = runtime.settings.maxCallBytes;
    this.tooManyReplies = callTooLarge('replies are', this.maxBytes).message;
    this.measure = compileMeasure(stream.schema, nameOfStream(stream), Infinity);
  }

  call(tuple: unknown, options: CallOptions | undefined): Promise<unknown[]> {
    return new Promise((resolve, reject) => {
      const { input } = this;
      const request = new CallRequest(this, resolve, reject);
      try {
        if (options !== undefined) watch(request, options);
        if (input.measure(tuple) > this.maxBytes) throw callTooLarge('request is', this.maxBytes);
        if (request.isWanted() && !input.submit(tuple, request)) throw input.overloaded();
      } catch (error) {
        request.reject(error);
      }
    });
  }

  /** Returns the serial under which the request's replies will come. */
  expect(request: CallRequest): number {
    this.lastSerial = (this.lastSerial & SERIAL_MASK) + 1;
    this.calls.set(this.lastSerial, request);
    return this.lastSerial;
  }

  forget(serial: number): void {
    this.calls.delete(serial);
  }

  /** A tuple that is in no call of this RPC is nobody's reply. */
  execute(tuple: unknown, { share }: BoltOut): void {
    const call = share?.call;
    if (call?.rpc === this.component) this.calls.get(call.serial)?.reply(tuple, this.measure(tuple));
    else if (call?.serial === SEVERAL_CALLS.serial) {
      throw new WaterspoutError(
        'INVALID_TUPLE',
        `A reply to ${JSON.stringify(this.name)} is anchored to several calls, so it is not known whose it is. Emit each reply from its own input`,
      );
    }
  }
}

function watch(request: CallRequest, { timeoutMs = Infinity, signal }: CallOptions): void {
  if (typeof timeoutMs !== 'number' || Number.isNaN(timeoutMs)) {
    throw new WaterspoutError('INVALID_OPTION', `A call's timeoutMs must be a number, not ${preview(timeoutMs)}`);
  }
  signal?.throwIfAborted();
  request.watch(timeoutMs, signal);
}
