import { unpackError } from '../../base/portable-error.js';
import { unlessCalled } from '../../base/promises.js';
import type { TransportSettings } from '../../base/settings.js';
import type { Launch, MemberEvents } from '../../control/crew.js';
import type { Connection } from '../../link/socket-types.js';
import type { Sighting } from '../../metrics/lookout.js';
import { writeToOwnStreams } from '../output-relay.js';
import { answer, proxyMember, Questions, unpackReport } from '../questions.js';
import { type Conversation, converse, type ToCoordinator, type ToWorker } from './protocol.js';

export interface Joining {
  readonly port: number;
  readonly threads: number;
  readonly incarnation: number;
}

/** What a worker says that is not about one of its members. */
export type Request = Extract<
  ToCoordinator,
  { type: 'broken' | 'figures' | 'series' | 'stop' | 'setActive' | 'rebalance' | 'observe' }
>;

export interface WorkerEvents {
  joined(): void;
  /** Its control connection has ended. `lose` must follow, once the process is known to be gone. */
  disconnected(reason: string): void;
  /** It has members to run, and no connection. */
  wanted(): void;
  request(request: Request): Promise<unknown> | undefined;
}

/** Another process as the coordinator sees it, through all its lives. */
export class RemoteWorker {
  /** Of its present connection. */
  joining: Joining | null = null;
  private conversation: Conversation<ToWorker> | null = null;
  private questions = new Questions();
  /** Called when this life of it is over. */
  private readonly onLost = new Set<() => void>();
  private readonly members = new Map<number, MemberEvents>();
  private lastLife = 0;
  /** What is said before it has been briefed. Null from then on. */
  private outbox: ToWorker[] | null = [];

  constructor(
    private readonly transport: TransportSettings,
    private readonly events: WorkerEvents,
  ) {}

  get isConnected(): boolean {
    return this.conversation !== null;
  }

  connect(connection: Connection): void {
    const { incarnation } = connection.peer;
    this.conversation = converse<ToCoordinator, ToWorker>(
      connection,
      this.transport,
      (message) => this.receive(message, incarnation),
      (reason) => this.events.disconnected(reason),
    );
  }

  /** `first` goes ahead of all that has been waiting. */
  brief(first: readonly ToWorker[]): void {
    const waiting = this.outbox ?? [];
    this.outbox = null;
    for (const message of [...first, ...waiting]) this.send(message);
  }

  /** Says it to this life of the worker, or to none. */
  tell(message: ToWorker): void {
    if (this.joining !== null && (this.outbox === null || message.type === 'over')) this.conversation?.send(message);
  }

  readonly launch: Launch<number> = (executor, links, events) => {
    const life = ++this.lastLife;
    this.members.set(life, events);
    this.send({ type: 'launch', life, executor, links });
    if (this.conversation === null) this.events.wanted();
    return proxyMember(async (method, args) => {
      const isEnding = method === 'dismiss' || method === 'close';
      // A member that is dead, or was never reached, has nothing to end. Nor does it answer anything else.
      if (!this.members.has(life)) return isEnding ? undefined : new Promise(() => {});
      if (isEnding && this.outbox !== null) {
        this.outbox = this.outbox.filter((message) => !('life' in message && message.life === life));
        return void this.members.delete(life);
      }
      // The worker has an epoch of its own to put there.
      const sent = method === 'prepare' ? args.with(0, null) : args;
      const asked = this.questions.ask((id) => this.send({ type: 'call', id, life, method, args: sent }));
      return method === 'dismiss' ? this.unlessLost(asked).then(() => this.members.delete(life)) : asked;
    });
  };

  /** Resolves when its figures are fresh, or it is lost. */
  async sync(): Promise<void> {
    await this.ask((id) => ({ type: 'sync', id }));
  }

  /** As `sync`. Undefined if it is lost. */
  look(stacksOf: readonly number[]): Promise<Sighting | undefined> {
    return this.ask((id) => ({ type: 'look', id, stacksOf })) as Promise<Sighting | undefined>;
  }

  /** This life of the worker is over, and all its members with it. */
  lose(message: string): void {
    const members = [...this.members.values()];
    void this.conversation?.close();
    this.members.clear();
    this.conversation = this.joining = null;
    this.outbox = [];
    this.questions = new Questions();
    for (const events of members) events.died({ message, isOfProcess: true });
    for (const giveUp of this.onLost) giveUp();
  }

  async close(): Promise<void> {
    await this.conversation?.close();
  }

  private async ask(question: (id: number) => ToWorker): Promise<unknown> {
    if (this.outbox !== null) return undefined;
    return this.unlessLost(this.questions.ask((id) => this.send(question(id))));
  }

  private unlessLost(work: Promise<unknown>): Promise<unknown> {
    return unlessCalled(this.onLost, work, () => undefined);
  }

  private send(message: ToWorker): void {
    if (this.outbox === null) this.conversation?.send(message);
    else this.outbox.push(message);
  }

  private receive(message: ToCoordinator, incarnation: number): void {
    if (message.type === 'answer') this.questions.hear(message);
    else if (message.type === 'report') this.members.get(message.life)?.report(unpackReport(message.report));
    else if (message.type === 'print')
      this.answer(message.id, new Promise<void>((done) => writeToOwnStreams(message.output, done)));
    else if (message.type === 'join') {
      this.joining = { port: message.port, threads: message.threads, incarnation };
      this.events.joined();
    } else if (message.type === 'died') {
      const events = this.members.get(message.life);
      this.members.delete(message.life);
      events?.died({ ...message.death, cause: unpackError(message.cause) });
    } else {
      const work = this.events.request(message);
      if (work && 'id' in message) this.answer(message.id, work);
    }
  }

  private answer(id: number, work: Promise<unknown>): void {
    const { conversation } = this;
    answer(id, work, (message) => conversation?.send(message));
  }
}
