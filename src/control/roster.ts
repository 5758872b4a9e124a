import { type Deferred, deferred } from '../base/promises.js';
import { createLink, type LinkEnd } from '../link/ring-link.js';
import type { Report, Run } from '../task/runtime.js';
import type { Death, Launch, Member } from './crew.js';

/** An executor died, or the run began to close, while a question was out. */
export class Interrupted extends Error {}

interface Seat {
  member: Member | null;
  /** Resolves when that member is gone. */
  gone: Deferred<void>;
  /** For its next member. */
  ends: Map<number, LinkEnd>;
}

export interface RosterEvents {
  report(report: Report): void;
  died(executor: number, death: Death): void;
}

/** Which executors are alive, and the links between them. */
export class Roster {
  private readonly seats: Seat[];
  /** Those that have died, and whose replacements are not open yet. */
  private readonly down = new Set<number>();
  private whole = deferred();
  private readonly questions = new Set<(reason: Interrupted) => void>();
  private isClosing = false;

  constructor(
    private readonly run: Run,
    private readonly launch: Launch,
    private readonly events: RosterEvents,
  ) {
    this.seats = run.plan.executors.map(() => ({ member: null, gone: deferred(), ends: new Map() }));
    this.whole.resolve();
  }

  launchAll(): void {
    for (const executor of this.seats.keys()) for (let other = 0; other < executor; other++) this.link(executor, other);
    for (const executor of this.seats.keys()) this.launchOne(executor);
  }

  launchOne(executor: number): Member {
    const seat = this.seats[executor];
    const { ends } = seat;
    seat.ends = new Map();
    seat.gone = deferred();
    seat.member = this.launch(executor, ends, {
      report: (report) => this.events.report(report),
      died: (death) => this.lose(executor, death),
    });
    return seat.member;
  }

  /** Asks every executor, once none is down. Rejects with `Interrupted` rather than wait for one that has died. */
  async ask<T>(question: (member: Member) => Promise<T>): Promise<T[]> {
    while (this.down.size > 0 && !this.isClosing) await this.whole.promise;
    if (this.isClosing) throw new Interrupted();
    const { promise, resolve, reject } = deferred<T[]>();
    this.questions.add(reject);
    Promise.all(this.seats.map(({ member }) => question(member as Member))).then(resolve, reject);
    return promise.finally(() => this.questions.delete(reject));
  }

  /** Tells those that are alive now, and waits until each has answered or is gone. */
  async tell(order: (member: Member, executor: number) => Promise<unknown>): Promise<void> {
    await Promise.all(
      this.seats.map(({ member, gone }, executor) => member && Promise.race([order(member, executor), gone.promise])),
    );
  }

  /** Links every other executor to the one that will replace `dead`. */
  relink(dead: number): Promise<void> {
    for (const other of this.seats.keys()) if (other !== dead) this.link(dead, other);
    return this.tell((member, executor) => {
      const { ends } = this.seats[executor];
      const end = ends.get(dead) as LinkEnd;
      ends.delete(dead);
      return member.relink(dead, end);
    });
  }

  /** Takes a member for dead, whether or not its thread has ended. */
  lose(executor: number, death: Death): void {
    const seat = this.seats[executor];
    void seat.member?.dismiss(true);
    seat.member = null;
    seat.gone.resolve();
    if (this.down.size === 0) this.whole = deferred();
    this.down.add(executor);
    this.interrupt();
    this.events.died(executor, death);
  }

  /** The replacement is open. */
  restore(executor: number): void {
    this.down.delete(executor);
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

  private interrupt(): void {
    for (const reject of this.questions) reject(new Interrupted());
  }

  private link(first: number, second: number): void {
    const [firstEnd, secondEnd] = createLink(this.run.settings.ringBytes);
    this.seats[first].ends.set(second, firstEnd);
    this.seats[second].ends.set(first, secondEnd);
  }
}
