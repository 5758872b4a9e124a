import { WaterspoutError } from '../base/errors.js';
import type { Escrow } from '../codec/blocks.js';
import type { Emit, Fields } from '../codec/fields.js';
import type { Schema } from '../codec/schema.js';
import type { FrameSender } from '../link/link.js';
import { Batcher, type Batching } from './batcher.js';
import { compileOffer } from './code.js';
import { TUPLES_TAG } from './frame-tags.js';
import type { Step, WaitLoop } from './wait-loop.js';

export interface Writer<F extends Fields> {
  /** False when full: nothing was written. Published by the end of this turn of the event loop at the latest. */
  offer(tuple: Emit<F>): boolean;
  /** Resolves when `offer` has room again. Rejects if a reader died. */
  ready(): Promise<void>;
  /** Publishes what has been offered now, without waiting for the caller's code to return. */
  flush(): void;
  /** Resolves when all that was offered has been handed over. */
  close(): Promise<void>;
}

/** Where a writer's frames go: a ring, or a socket. */
export interface Outlet {
  readonly loop: WaitLoop;
  readonly sender: FrameSender;
  readonly batching: Batching;
  /** Present if the readers share this thread's memory. */
  readonly sharedMemory?: { readonly escrows: readonly Escrow[]; charge(byteLength: number): void };
  /** False as soon as the far side has gone, which can be before `check` knows why. */
  isOpen(): boolean;
  /** Throws the reason why the far side has gone. */
  check(): void;
  transmit(): void;
  /** Says that the last frame has left the sender. True once it has been handed over. */
  tryFinish(): boolean;
  /** Lets go of everything. Unless it has finished, the readers learn that tuples are missing. */
  close(): void;
}

export class ChannelWriter<F extends Fields> implements Writer<F> {
  readonly offer: (tuple: Emit<F>) => boolean;
  private readonly batcher: Batcher;
  private closing: Promise<void> | null = null;

  constructor(
    schema: Schema,
    maxTupleBytes: number,
    private readonly outlet: Outlet,
  ) {
    const { sender, loop } = outlet;
    this.batcher = new Batcher(
      {
        hasRoom: () => this.hasRoom(),
        send: (byteLength, batch) => {
          sender.send(TUPLES_TAG, byteLength, batch);
          if (batch.loans.chargedBytes > 0) outlet.sharedMemory?.charge(batch.loans.chargedBytes);
          if (!sender.isEmpty) loop.inBackground(this.step);
        },
        transmit: () => outlet.transmit(),
      },
      outlet.batching,
    );
    this.batcher.writer.loans.escrows = outlet.sharedMemory?.escrows ?? [];
    this.offer = compileOffer(schema, maxTupleBytes, this.batcher);
  }

  async ready(): Promise<void> {
    while (!this.hasRoom()) await this.outlet.loop.until(this.step);
  }

  flush(): void {
    if (this.closing === null) this.batcher.flush();
  }

  close(): Promise<void> {
    this.flush();
    this.closing ??= this.outlet.loop.until(this.step).finally(() => this.outlet.close());
    return this.closing;
  }

  private hasRoom(): boolean {
    if (this.closing !== null)
      throw new WaterspoutError('STOPPED', 'This writer has been closed, and takes no more tuples');
    const { outlet } = this;
    outlet.sender.flush();
    return outlet.isOpen() && outlet.sender.isEmpty;
  }

  /** Moves on what did not fit. */
  private readonly step: Step = () => {
    const { outlet } = this;
    const moved = outlet.sender.flush();
    if (outlet.sender.isEmpty && (this.closing === null ? outlet.isOpen() : outlet.tryFinish())) return 'done';
    outlet.check();
    return moved ? 'worked' : 'idle';
  };
}
