import { WaterspoutError } from '../../base/errors.js';
import { preview } from '../../base/preview.js';
import { Queue } from '../../base/queue.js';
import type { Context, Fields, Named, SpoutOut } from '../../index.js';
import type { Message } from '../wire/serializer.js';
import { Child, type Role } from './child.js';
import type { Session } from './keeper.js';
import type { ChildSettings } from './options.js';
import type { Outlets } from './outlets.js';

/** A message id means something only to the child that gave it. */
export interface Ticket {
  readonly session: SpoutSession;
  readonly id: unknown;
}

type Command = 'next' | 'ack' | 'fail' | 'activate' | 'deactivate';

/** A spout's side of the protocol: one command at a time, each answered by a `sync`. */
export class SpoutSession implements Session, Role {
  readonly child: Child;
  isFruitful = false;
  private readonly starting = Promise.withResolvers<void>();
  readonly started = this.starting.promise;
  /** The first has been sent. */
  private readonly turns = new Queue<{
    readonly command: Command;
    readonly id: unknown;
    readonly over: PromiseWithResolvers<void>;
  }>();
  private latestTurn: Promise<void> | undefined;
  private pending = 0;
  private isOver = false;

  constructor(
    settings: ChildSettings,
    private readonly context: Context,
    private readonly out: SpoutOut<Fields, Named, Ticket>,
    private readonly outlets: Outlets,
    private readonly isTracked: boolean,
  ) {
    this.child = new Child(settings, context, out, this);
  }

  /** Resolves when the child has answered, or died. */
  ask(command: Command, id: unknown = ''): Promise<void> | undefined {
    if (this.isOver || this.context.signal.aborted) return undefined;
    if (command === 'ack' || command === 'fail') this.pending--;
    const over = Promise.withResolvers<void>();
    this.turns.push({ command, id, over });
    if (this.turns.length === 1) this.child.send({ command, id });
    this.latestTurn = over.promise;
    return over.promise;
  }

  /** A stop may follow, so it also waits for the acks that the last `next` has left behind it. */
  async deactivate(): Promise<void> {
    await this.ask('deactivate');
    await this.latestTurn;
  }

  greeted(): void {
    this.starting.resolve();
  }

  pulse(): boolean {
    return this.turns.length > 0;
  }

  message(message: Message): void {
    if (message.command === 'sync') this.endTurn();
    else if (message.command === 'emit') this.emit(message);
    else throw new Error(`${preview(message.command)} is no command for a spout to send`);
  }

  abandon(): void {
    this.isOver = true;
    while (this.turns.length > 0) this.turns.shift().over.resolve();
    if (this.pending === 0 || this.context.signal.aborted) return;
    this.context.log.warn({}, `The child had ${this.pending} tuples pending. Its successor hears nothing of them`);
  }

  private endTurn(): void {
    const { turns } = this;
    if (turns.length === 0) return;
    this.child.isStarted = true;
    turns.shift().over.resolve();
    if (turns.length > 0) this.child.send({ command: turns.peek().command, id: turns.peek().id });
  }

  private emit(message: Message): void {
    const id = message.id ?? null;
    try {
      const ticket = id !== null && this.isTracked ? { session: this, id } : null;
      this.child.answer(message, this.outlets.emit(message, this.out, ticket));
    } catch (error) {
      if (!(error instanceof WaterspoutError && error.code === 'STOPPED')) throw error;
      this.context.log.warn({}, `The child emitted ${preview(message.tuple)} after the run had drained`);
      this.child.answer(message, []);
      return;
    }
    this.isFruitful = true;
    if (id === null) return;
    this.pending++;
    if (!this.isTracked) this.ask('ack', id);
  }
}
