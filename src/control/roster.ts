import { WaterspoutError } from '../base/errors.js';
import { unlessCalled } from '../base/promises.js';
import type { Report } from '../task/runtime.js';
import type { Plan } from '../topology/plan.js';
import type { Crew, Death, Member } from './crew.js';

/** An executor died, or the run began to close, while a question was out. */
export class Interrupted extends Error {}

interface Seat<End> {
  member: Member<End> | null;
  /** Called when that member is gone. */
  readonly gone: Set<() => void>;
  /** For its next member. */
  ends: Map<number, End>;
  /** A rebalance has brought it, and may yet be called off. */
  isRecruit: boolean;
}

type Order<End, T> = (member: Member<End>, executor: number) => Promise<T>;

export interface RosterEvents {
  report(report: Report): void;
  died(executor: number, death: Death): void;
}

/** Which executors are alive, and the links between them. */
export class Roster<End = unknown> {
  private readonly seats = new Map<number, Seat<End>>();
  /** Those that a rebalance has no more use for, until they have ended. */
  private readonly discharged = new Set<Member<End>>();
  /** The executors whose replacements are not open yet, and the links that are being replaced. */
  private readonly down = new Set<number | symbol>();
  private whole = Promise.withResolvers<void>();
  private readonly questions = new Set<(reason: Error) => void>();
  private isClosing = false;

  constructor(
    private readonly crew: Crew<End>,
    private readonly events: RosterEvents,
  ) {
    this.whole.resolve();
  }

  /** No executor or link is waiting to be replaced. */
  get isWhole(): boolean {
    return this.down.size === 0;
  }

  launchAll(plan: Plan): void {
    this.staff(plan, false);
  }

  /** Launches the executors that `plan` adds. The others get their links to them from `takeEnds`. */
  recruit(plan: Plan): void {
    this.staff(plan, true);
  }

  isRecruit(executor: number): boolean {
    return this.seats.get(executor)?.isRecruit === true;
  }

  takeEnds(executor: number): ReadonlyMap<number, End> {
    const seat = this.seatOf(executor);
    const { ends } = seat;
    seat.ends = new Map();
    return ends;
  }

  /** The recruits become members like any other. */
  enlist(): void {
    for (const seat of this.seats.values()) seat.isRecruit = false;
  }

  /** Resolves when those that the plan lacks have ended. Their tasks must be closed. */
  async keepOnly({ staffed }: Plan): Promise<void> {
    const leaving = [...this.seats].filter(([executor]) => !staffed.includes(executor));
    const endings = leaving.map(async ([executor, { member }]) => {
      this.seats.delete(executor);
      for (const { ends } of this.seats.values()) ends.delete(executor);
      this.restore(executor);
      if (member === null) return;
      this.discharged.add(member);
      await member.dismiss(false);
      this.discharged.delete(member);
    });
    await Promise.all(endings);
  }

  /** Ends at once those that were to end by themselves. */
  abandonDischarged(): void {
    for (const member of this.discharged) void member.dismiss(true);
  }

  launchOne(executor: number): Member<End> {
    const seat = this.seatOf(executor);
    seat.member = this.crew.launch(executor, this.takeEnds(executor), {
      report: (report) => this.events.report(report),
      died: (death) => this.seats.get(executor) === seat && this.lose(executor, death),
    });
    return seat.member;
  }

  /** Asks every executor, once none is down. Rejects with `Interrupted` rather than wait for one that has died. */
  async ask<T>(question: (member: Member<End>) => Promise<T>): Promise<T[]> {
    while (this.down.size > 0 && !this.isClosing) await this.whole.promise;
    if (this.isClosing) throw new Interrupted();
    const { promise, resolve, reject } = Promise.withResolvers<T[]>();
    const stopWatching = this.watch(reject);
    this.tell(question).then(resolve, reject);
    return promise.finally(stopWatching);
  }

  /** `onChange` hears of each death, broken link and closing. Returns the way to stop. */
  watch(onChange: (reason: Error) => void): () => void {
    this.questions.add(onChange);
    return () => this.questions.delete(onChange);
  }

  /** Tells those that are alive now, and gives the answers of those that are not gone first. */
  tell<T>(order: Order<End, T>): Promise<T[]> {
    return this.tellSeats(
      [...this.seats].filter(([, seat]) => !seat.isRecruit),
      order,
    );
  }

  /** The same, and the recruits too. */
  tellAll<T>(order: Order<End, T>): Promise<T[]> {
    return this.tellSeats([...this.seats], order);
  }

  /** Links every other executor to the one that will replace `dead`. */
  async relink(dead: number): Promise<void> {
    for (const [other, { isRecruit }] of this.seats) if (other !== dead && !isRecruit) this.link(dead, other);
    await this.tell((member, executor) => this.handOver(member, executor, dead));
  }

  /** Gives two executors a new link. Questions wait until `afterwards` is done too. */
  mend(first: number, second: number, afterwards: () => Promise<void>): Promise<void> {
    const otherOf = new Map([
      [first, second],
      [second, first],
    ]);
    return this.during(async () => {
      this.link(first, second);
      await this.tell(
        async (member, executor) =>
          otherOf.has(executor) && this.handOver(member, executor, otherOf.get(executor) as number),
      );
      await afterwards();
    });
  }

  /** Interrupts the questions that are out, and keeps others waiting until `repair` is done. */
  async during(repair: () => Promise<void>): Promise<void> {
    const outage = Symbol();
    this.disturb(outage);
    await repair();
    this.restore(outage);
  }

  /** Takes a member for dead, whether or not its thread has ended. */
  lose(executor: number, death: Death): void {
    const seat = this.seatOf(executor);
    void seat.member?.dismiss(true);
    seat.member = null;
    if (seat.isRecruit) this.refuseRecruits(death.message, death.cause);
    else this.disturb(executor);
    for (const giveUp of seat.gone) giveUp();
    if (!seat.isRecruit) this.events.died(executor, death);
  }

  /** Something has befallen a recruit, which takes nothing from the run. */
  refuseRecruits(message: string, cause?: unknown): void {
    this.interrupt(
      new WaterspoutError('FAILED', `The rebalance is refused, since a new thread failed: ${message}`, { cause }),
    );
  }

  /** False once it has died. */
  has(member: Member<End>): boolean {
    return [...this.seats.values()].some((seat) => seat.member === member);
  }

  /** The replacement is open. */
  restore(outage: number | symbol): void {
    this.down.delete(outage);
    if (this.down.size === 0) this.whole.resolve();
  }

  /** Closes every task and ends every executor. `onError` hears of each `close` that failed. */
  async close(onError: (error: unknown) => void): Promise<void> {
    this.isClosing = true;
    this.whole.resolve();
    this.interrupt();
    await this.tellAll(async (member) => {
      await member.close().catch(onError);
      await member.dismiss(false);
    });
  }

  /** Ends what is left, without waiting. */
  abandon(): void {
    for (const { member } of this.seats.values()) void member?.dismiss(true);
    this.abandonDischarged();
  }

  private staff({ staffed }: Plan, isRecruit: boolean): void {
    const added = staffed.filter((executor) => !this.seats.has(executor));
    for (const executor of added) {
      const others = staffed.filter((other) => this.seats.has(other));
      this.seats.set(executor, { member: null, gone: new Set(), ends: new Map(), isRecruit });
      for (const other of others) this.link(executor, other);
    }
    for (const executor of added) this.launchOne(executor);
  }

  private async tellSeats<T>(seats: readonly [number, Seat<End>][], order: Order<End, T>): Promise<T[]> {
    const answers = seats.map(([executor, { member, gone }]) =>
      member === null
        ? []
        : unlessCalled<T[]>(
            gone,
            order(member, executor).then((answer) => [answer]),
            () => [],
          ),
    );
    return (await Promise.all(answers)).flat() as T[];
  }

  private seatOf(executor: number): Seat<End> {
    return this.seats.get(executor) as Seat<End>;
  }

  private handOver(member: Member<End>, executor: number, other: number): Promise<void> {
    const { ends } = this.seatOf(executor);
    const end = ends.get(other) as End;
    ends.delete(other);
    return member.relink(other, end);
  }

  private disturb(outage: number | symbol): void {
    if (this.down.size === 0) this.whole = Promise.withResolvers<void>();
    this.down.add(outage);
    this.interrupt();
  }

  private interrupt(reason: Error = new Interrupted()): void {
    for (const reject of this.questions) reject(reason);
  }

  private link(first: number, second: number): void {
    const [firstEnd, secondEnd] = this.crew.link(first, second);
    this.seatOf(first).ends.set(second, firstEnd);
    this.seatOf(second).ends.set(first, secondEnd);
  }
}
