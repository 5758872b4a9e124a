import { AsyncResource } from 'node:async_hooks';
import type { Call } from '../ack/call.js';
import type { Fault } from '../ack/fault.js';
import { type Failure, WaterspoutError } from '../base/errors.js';
import { Queue } from '../base/queue.js';
import { compileMeasure, type Measure } from '../codec/measure.js';
import type { SpoutPort, SpoutTask } from '../task/spout-task.js';
import { nameOf } from '../topology/refusal.js';
import type { Ticket } from './request.js';

/** What the tuples that wait for one input may weigh. One tuple always fits. */
const MAX_QUEUED_BYTES = 64 * 1024 * 1024;
/** Requests that gave up while they waited are cleared out once they outnumber the others by this many. */
const MOST_WITHDRAWN = 256;
/** Outcomes are handed out in a later turn of the event loop, so a sender that never yields would pile them up. */
const MOST_UNTOLD_OUTCOMES = 1024;

interface Queued {
  /** Null for an offer. */
  readonly request: Ticket | null;
  tuple: object | null;
  readonly bytes: number;
}

/** The spout behind `topology.input`. It emits at once when it can, and otherwise keeps tuples in call order. */
export class InputPort implements SpoutPort {
  private readonly measure: Measure;
  /** With `threads: 0` bolts run inside an emit, and must not see the sender's AsyncLocalStorage context. */
  private readonly scope = new AsyncResource('WaterspoutInput');
  private queue = new Queue<Queued>();
  private queued = 0;
  private queuedBytes = 0;
  private isActive = true;
  private isStopping = false;
  private isEmitting = false;
  /** A burst is what the host submits between two duty cycles. */
  private burstAt = Number.NaN;
  private burstLength = 0;
  private change: PromiseWithResolvers<void> | null = null;

  constructor(
    private readonly task: SpoutTask,
    private readonly maxQueued: number,
  ) {
    this.measure = this.measurer(task.runtime.settings.maxTupleBytes);
    task.port = this;
  }

  measurer(maxBytes: number): Measure {
    const { node } = this.task;
    return compileMeasure(node.streams[0].schema, nameOf(node), maxBytes);
  }

  /**
   * Emits or queues a tuple. A null `request` leaves it untracked. Returns false if the queue is full, unless `force`.
   * Throws if the tuple is invalid, or the run is stopping.
   */
  submit(tuple: unknown, request: Ticket | null, force = false): boolean {
    const { task } = this;
    if (this.isStopping) throw this.stopped();
    if (this.mayEmitAtOnce) {
      this.emit(tuple, request);
      this.sendIfLone();
      return true;
    }
    const bytes = this.measure(tuple);
    const isFull = this.queued >= this.maxQueued || (this.queued > 0 && this.queuedBytes + bytes > MAX_QUEUED_BYTES);
    if (isFull && !force) return false;
    const entry = { request, tuple: task.defaultRoute.snapshot(tuple as object), bytes };
    if (request !== null) request.withdraw = () => this.withdraw(entry);
    this.queue.push(entry);
    this.queued++;
    this.queuedBytes += bytes;
    this.announceChange();
    return true;
  }

  overloaded(): WaterspoutError {
    return new WaterspoutError(
      'OVERLOADED',
      `${nameOf(this.task.node)} is overloaded: ${this.queued} tuples of ${this.queuedBytes} bytes in all wait for the topology, ` +
        `and the limits are maxQueued (${this.maxQueued}) and ${MAX_QUEUED_BYTES} bytes. Try again later, or await what you send`,
    );
  }

  setActive(isActive: boolean): void {
    this.isActive = isActive;
    this.announceChange();
  }

  /** Takes no more. What it has accepted still goes through. */
  stop(): void {
    this.isStopping = true;
    this.setActive(true);
  }

  nextTuple(): Promise<void> | undefined {
    while (this.isActive && this.queued > 0) {
      const entry = this.queue.shift();
      const { tuple, request } = entry;
      if (tuple === null) continue;
      this.remove(entry);
      if (request?.isWanted() === false) continue;
      this.emitQueued(tuple, request);
      return undefined;
    }
    if (this.isStopping) this.task.out.end();
    this.change = Promise.withResolvers<void>();
    return this.change.promise;
  }

  ack(request: unknown): void {
    (request as Ticket).acked();
  }

  fail(id: unknown, failure: Failure): void {
    const request = id as Ticket;
    if (this.task.aborter.signal.aborted)
      request.reject(this.stopped('lost this tuple, since the run ended first. app.done tells why'));
    else request.failed(failure);
  }

  close(): void {
    this.isStopping = true;
    while (this.queue.length > 0) this.queue.shift().request?.reject(this.stopped());
  }

  callOf(request: unknown): Call | null {
    return (request as Ticket).begin();
  }

  attemptFailed(id: unknown, fault: Fault, failure: Failure): boolean {
    return (id as Ticket).attemptFailed(fault, failure);
  }

  private get mayEmitAtOnce(): boolean {
    const { task } = this;
    const untold = task.trees.acks.length + task.trees.faults.length;
    return this.queued === 0 && this.isActive && !this.isEmitting && !task.full && untold < MOST_UNTOLD_OUTCOMES;
  }

  /**
   * The duty cycle sends what is staged only once the host's code has returned, which makes batches. While tuples come
   * one at a time, each leaves at once instead, so that its thread works while the host goes on.
   */
  private sendIfLone(): void {
    const { runtime } = this.task;
    if (runtime.now !== this.burstAt) {
      if (this.burstLength <= 1) runtime.flush();
      this.burstAt = runtime.now;
      this.burstLength = 0;
    }
    this.burstLength++;
  }

  private announceChange(): void {
    this.change?.resolve();
    this.change = null;
  }

  private emit(tuple: unknown, request: Ticket | null): void {
    // With `threads: 0`, a listener can run inside this emit, and what it sends must not overtake.
    this.isEmitting = true;
    try {
      const { out, runtime } = this.task;
      if (runtime.settings.threads > 0) out.emit(tuple, request);
      else this.scope.runInAsyncScope(out.emit, out, tuple, request);
    } finally {
      this.isEmitting = false;
    }
  }

  private emitQueued(tuple: object, request: Ticket | null): void {
    try {
      this.emit(tuple, request);
    } catch (error) {
      if (request === null) throw error;
      request.reject(error);
    }
  }

  private remove(entry: Queued): void {
    entry.tuple = null;
    this.queued--;
    this.queuedBytes -= entry.bytes;
  }

  private withdraw(entry: Queued): void {
    if (entry.tuple === null) return;
    this.remove(entry);
    if (this.queue.length < this.queued * 2 + MOST_WITHDRAWN) return;
    const { queue } = this;
    this.queue = new Queue();
    while (queue.length > 0) {
      const kept = queue.shift();
      if (kept.tuple !== null) this.queue.push(kept);
    }
  }

  private stopped(what = 'takes no more tuples, since the run has stopped or is stopping'): WaterspoutError {
    return new WaterspoutError('STOPPED', `${nameOf(this.task.node)} ${what}`);
  }
}
