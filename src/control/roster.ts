import { type Deferred, deferred } from '../base/promises.js';
import type { Report, Run } from '../task/runtime.js';
import type { Crew, Death, Member } from './crew.js';

/** An executor died, or the run began to close, while a question was out. */
export class Interrupted extends Error {}

interface Seat<End> {
  member: Member<End> | null;
  /** Resolves when that member is gone. */
  gone: Deferred<void>;
  /** For its next member. */
  ends: Map<number, End>;
}

export interface RosterEvents {
  report(report: Report): void;
  died(executor: number, death: Death): void;
}

/** Which executors are alive, and the links between them. */
export class Roster<End = unknown> {
  private readonly seats: Seat<End>[];
  /** The executors whose replacements are not open yet, and the links that are being replaced. */
  private readonly down = new Set<number | symbol>();
  private whole = deferred();
  private readonly questions = new Set<(reason: Interrupted) => void>();
  private isClosing = false;

  constructor(
    run: Run,
    private readonly crew: Crew<End>,
    private readonly events: RosterEvents,
  ) {
    this.seats = run.plan.executors.map(() => ({ member: null, gone: deferred(), ends: new Map() }));
    this.whole.resolve();
  }

  /** No executor or link is waiting to be replaced. */
  get isWhole(): boolean {
    return this.down.size === 0;
  }

  launchAll(): void {
    for (const executor of this.seats.keys()) for (let other = 0; other < executor; other++) this.link(executor, other);
    for (const executor of this.seats.keys()) this.launchOne(executor);
  }

  launchOne(executor: number): Member<End> {
    const seat = this.seats[executor];
    const { ends } = seat;
    seat.ends = new Map();
    seat.gone = deferred();
    seat.member = this.crew.launch(executor, ends, {
      report: (report) => this.events.report(report),
      died: (death) => this.lose(executor, death),
    });
    return seat.member;
  }

  /** Asks every executor, once none is down. Rejects with `Interrupted` rather than wait for one that has died. */
  async ask<T>(question: (member: Member<End>) => Promise<T>): Promise<T[]> {
    while (this.down.size > 0 && !this.isClosing) await this.whole.promise;
    if (this.isClosing) throw new Interrupted();
    const { promise, resolve, reject } = deferred<T[]>();
    this.questions.add(reject);
    Promise.all(this.seats.map(({ member }) => question(member as Member<End>))).then(resolve, reject);
    return promise.finally(() => this.questions.delete(reject));
  }

  /** Tells those that are alive now, and waits until each has answered or is gone. */
  async tell(order: (member: Member<End>, executor: number) => Promise<unknown>): Promise<void> {
    await Promise.all(
      this.seats.map(({ member, gone }, executor) => member && Promise.race([order(member, executor), gone.promise])),
    );
  }

  /** Links every other executor to the one that will replace `dead`. */
  relink(dead: number): Promise<void> {
    for (const other of this.seats.keys()) if (other !== dead) this.link(dead, other);
    return this.tell((member, executor) => this.handOver(member, executor, dead));
  }

  /** Gives two executors a new link. Questions wait until `afterwards` is done too. */
  async mend(first: number, second: number, afterwards: () => Promise<void>): Promise<void> {
    const outage = Symbol();
    this.disturb(outage);
    this.link(first, second);
    const otherOf = new Map([
      [first, second],
      [second, first],
    ]);
    await this.tell(
      async (member, executor) =>
        otherOf.has(executor) && this.handOver(member, executor, otherOf.get(executor) as number),
    );
    await afterwards();
    this.restore(outage);
  }

  /** Takes a member for dead, whether or not its thread has ended. */
  lose(executor: number, death: Death): void {
    const seat = this.seats[executor];
    void seat.member?.dismiss(true);
    seat.member = null;
    seat.gone.resolve();
    this.disturb(executor);
    this.events.died(executor, death);
  }

  /** False once it has died. */
  has(member: Member<End>): boolean {
    return this.seats.some((seat) => seat.member === member);
  }

  /** The replacement is open. */
  restore(outage: number | symbol): void {
    this.down.delete(outage);
    if (this.down.size === 0) this.whole.resolve();
  }

  /** Closes every task and ends every executor. `onError` hears of each `close` that failed. */
  close(onError: (error: unknown) => void): Promise<void> {
    this.isClosing = true;
    this.whole.resolve();
    this.interrupt();
    return this.tell(async (member) => {
      await member.close().catch(onError);
      await member.dismiss(false);
    });
  }

  /** Ends what is left, without waiting. */
  abandon(): void {
    for (const { member } of this.seats) void member?.dismiss(true);
  }

  private handOver(member: Member<End>, executor: number, other: number): Promise<void> {
    const { ends } = this.seats[executor];
    const end = ends.get(other) as End;
    ends.delete(other);
    return member.relink(other, end);
  }

  private disturb(outage: number | symbol): void {
    if (this.down.size === 0) this.whole = deferred();
    this.down.add(outage);
    this.interrupt();
  }

  private interrupt(): void {
    for (const reject of this.questions) reject(new Interrupted());
  }

  private link(first: number, second: number): void {
    const [firstEnd, secondEnd] = this.crew.link(first, second);
    this.seats[first].ends.set(second, firstEnd);
    this.seats[second].ends.set(first, secondEnd);
  }
}
