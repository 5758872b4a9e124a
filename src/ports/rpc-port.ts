import { SEVERAL_CALLS } from '../ack/call.js';
import type { Clock } from '../base/clock.js';
import { WaterspoutError } from '../base/errors.js';
import { compileMeasure, type Measure } from '../codec/measure.js';
import type { BoltOut } from '../task/bolt-out.js';
import type { BoltTask } from '../task/bolt-task.js';
import { callTooLarge } from '../task/call-limits.js';
import { nameOfStream } from '../topology/refusal.js';
import { type CallOptions, checkCallOptions } from './call-options.js';
import { CallRequest } from './call-request.js';
import type { CallTable } from './call-table.js';
import { Deadline } from './deadline.js';
import type { InputPort } from './input-port.js';

export type { CallOptions };

/** The bolt behind `topology.rpc`. It starts calls, and hands each reply to the call whose tree it is in. */
export class RpcPort {
  readonly component: number;
  readonly clock: Clock;
  readonly maxBytes: number;
  /** What a bolt fails with when it replies too much. */
  readonly tooManyReplies: string;
  private readonly measureRequest: Measure;
  private readonly measureReply: Measure;
  private latestDeadline: Deadline | null = null;

  constructor(
    { node, runtime }: BoltTask,
    readonly name: string,
    private readonly input: InputPort,
    readonly calls: CallTable,
  ) {
    const { stream } = node.inputs[0];
    this.component = node.index;
    this.clock = runtime.clock;
    this.maxBytes = runtime.settings.maxCallBytes;
    this.tooManyReplies = callTooLarge('replies are', this.maxBytes).message;
    this.measureRequest = input.measurer(Infinity);
    this.measureReply = compileMeasure(stream.schema, nameOfStream(stream), Infinity);
  }

  call(tuple: unknown, options: CallOptions | undefined): Promise<unknown[]> {
    return new Promise((resolve, reject) => {
      const { input } = this;
      const request = new CallRequest(this, resolve, reject);
      try {
        if (options !== undefined) request.watch(checkCallOptions(options));
        if (this.measureRequest(tuple) > this.maxBytes) throw callTooLarge('request is', this.maxBytes);
        if (!input.submit(tuple, request)) throw input.overloaded();
      } catch (error) {
        request.reject(error);
      }
    });
  }

  deadlineIn(timeoutMs: number): Deadline {
    const atMs = this.clock.wallMs() + timeoutMs;
    if (!this.latestDeadline?.admits(timeoutMs, atMs)) this.latestDeadline = new Deadline(this.clock, timeoutMs, atMs);
    return this.latestDeadline;
  }

  /** A tuple that is in no call of this RPC is nobody's reply. */
  execute(tuple: unknown, { share }: BoltOut): void {
    const call = share?.call;
    if (call?.rpc === this.component) this.calls.find(call.serial)?.reply(tuple, this.measureReply(tuple));
    else if (call?.serial === SEVERAL_CALLS.serial) {
      throw new WaterspoutError(
        'INVALID_TUPLE',
        `A reply to ${JSON.stringify(this.name)} is anchored to several calls, so it is not known whose it is. Emit each reply from its own input`,
      );
    }
  }
}
