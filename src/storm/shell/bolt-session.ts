import { preview } from '../../base/preview.js';
import type { BoltContext, Fields, Held, Named, TickOut } from '../../index.js';
import type { Message } from '../wire/serializer.js';
import { Backlog } from './backlog.js';
import { Child, type Role } from './child.js';
import type { Session } from './keeper.js';
import type { ChildSettings } from './options.js';
import type { Outlets } from './outlets.js';

const TICK = { component: '__system', stream: '__tick', task: -1 };
const HEARTBEAT = { id: '0', comp: null, stream: '__heartbeat', task: -1, tuple: [] };
/** pystorm follows each of its errors with a `sync` that answers no heartbeat. */
const PYSTORM_ERROR = /^Python \w+ raised/;

export type BoltSettings = ChildSettings & { readonly maxUnsettled: number };
type Input = Held<Fields, Named>;

/** A bolt's side of the protocol. Inputs have ids from 1 upwards, and ticks from -1 downwards. */
export class BoltSession implements Session, Role {
  readonly child: Child;
  isFruitful = false;
  private readonly starting = Promise.withResolvers<void>();
  readonly started = this.starting.promise;
  private readonly inputs = new Map<number, Input>();
  private readonly backlog = new Backlog();
  private lastInputId = 0;
  private lastTickId = 0;
  /** Inputs up to this id may have expired or been given up, so the child is free to name ones that we do not know. */
  private forgottenId = 0;
  /** What is emitted from it belongs to a tree that is over, as a late emit should. */
  private lastExpired: Input | undefined;
  private room: PromiseWithResolvers<void> | null = null;
  private caughtUp: PromiseWithResolvers<void> | null = null;
  private lastError = '';

  constructor(
    private readonly settings: BoltSettings,
    private readonly context: BoltContext<unknown>,
    private readonly out: TickOut<Fields, Named>,
    private readonly outlets: Outlets,
  ) {
    this.child = new Child(settings, context, out, this);
  }

  /** Returns a promise if the child has enough to do for now. */
  execute(values: readonly unknown[], input: Input): Promise<void> | undefined {
    const id = ++this.lastInputId;
    const bytes = this.child.sendTuple(`${id}`, input.source, values);
    this.inputs.set(id, input);
    if (this.inputs.size > this.settings.maxUnsettled) this.giveUpOldest();
    this.sent(bytes);
    if (!this.backlog.isFull) return undefined;
    this.room ??= Promise.withResolvers<void>();
    return this.room.promise;
  }

  /** Resolves when the child has got past the tick. */
  tick(seconds: number): Promise<void> | undefined {
    this.sent(this.child.sendTuple(`${--this.lastTickId}`, TICK, [seconds]));
    return this.caughtUp?.promise;
  }

  greeted(): void {
    this.heartbeat();
  }

  pulse(): boolean {
    if (!this.backlog.awaitsAnswer) this.heartbeat();
    for (const [id, input] of this.inputs) {
      if (!input.expired) break;
      this.inputs.delete(id);
      this.forgottenId = id;
      this.lastExpired = input;
    }
    return true;
  }

  message(message: Message, previous: Message): void {
    const { command } = message;
    if (command === 'emit') this.emit(message);
    else if (command === 'ack') {
      this.take(message.id, 'acked')?.ack();
      this.isFruitful = true;
    } else if (command === 'fail') {
      const reason = previous.command === 'error' ? String(previous.msg).trimEnd() : this.lastError;
      this.take(message.id, 'failed')?.fail(reason || 'its child failed the tuple');
      this.lastError = '';
    } else if (command === 'sync') {
      if (previous.command === 'error' && PYSTORM_ERROR.test(String(previous.msg))) this.lastError = `${previous.msg}`;
      else this.synced();
    }
  }

  abandon(death: Error): void {
    if (!this.context.signal.aborted) for (const input of this.inputs.values()) if (!input.expired) input.fail(death);
    this.inputs.clear();
    this.room?.resolve();
    this.caughtUp?.resolve();
  }

  /** Untracked inputs never expire, so a child that does not ack would have them pile up for ever. */
  private giveUpOldest(): void {
    do this.forgottenId++;
    while (!this.inputs.has(this.forgottenId));
    const limit = `maxUnsettled (${this.settings.maxUnsettled})`;
    this.take(this.forgottenId, 'kept')?.fail(
      `its child has more than ${limit} tuples. It must ack or fail each, tracked or not`,
    );
  }

  private sent(bytes: number): void {
    this.backlog.add(bytes);
    if (this.backlog.wantsMark) this.heartbeat();
    if (this.caughtUp !== null) return;
    this.caughtUp = Promise.withResolvers<void>();
    this.context.waitUntil(this.caughtUp.promise);
  }

  private heartbeat(): void {
    this.backlog.mark(performance.now());
    this.child.send(HEARTBEAT);
  }

  private synced(): void {
    const { backlog } = this;
    this.child.isStarted = true;
    this.starting.resolve();
    backlog.pass(performance.now());
    if (backlog.wantsMark) this.heartbeat();
    if (!backlog.isFull) {
      this.room?.resolve();
      this.room = null;
    }
    if (backlog.isEmpty) {
      this.caughtUp?.resolve();
      this.caughtUp = null;
    }
  }

  private emit(message: Message): void {
    const ids = Array.isArray(message.anchors) ? message.anchors : [message.anchors ?? []].flat();
    let first: Input | undefined;
    let others: Input[] | undefined;
    for (const id of ids) {
      const input = this.find(id, 'anchored to');
      if (input === undefined) continue;
      if (first === undefined) first = input;
      else if (others === undefined) others = [input];
      else others.push(input);
    }
    if (first === undefined && ids.some((id) => Number(id) > 0)) first = this.lastExpired;
    this.child.answer(message, this.outlets.emit(message, first ?? this.out, first ? others : null));
  }

  private take(id: unknown, verb: string): Input | undefined {
    const input = this.find(id, verb);
    this.inputs.delete(Number(id));
    return input;
  }

  private find(given: unknown, verb: string): Input | undefined {
    const id = Number(given);
    const input = this.inputs.get(id);
    if (input !== undefined || (id >= this.lastTickId && id <= this.forgottenId)) return input;
    throw new Error(`it ${verb} the tuple ${preview(given)}, which it was never sent or has settled already`);
  }
}
