import type { Launch, Member } from '../control/crew.js';
import type { Epochs } from '../control/epochs.js';
import { createLink, discardLink, type LinkEnd } from '../link/ring-link.js';
import type { Chartered } from './charter.js';
import { invoke, proxyMember } from './questions.js';

/** What a process holds for one end of a link. */
export interface Berth {
  readonly end: LinkEnd;
  close(): void;
}

/** Opens this process's end of a link to an executor in another. */
export type OpenSocket = (link: number, process: number, ringBytes: number) => Berth;

/**
 * The part of a run that is in one process. The coordinator knows a link only by its number. Here the number becomes
 * a pair of rings if the other executor is in this process too, and a socket if it is not.
 */
export class Site {
  /** By executor and the executor at the other end. A new link between the two replaces the old. */
  private readonly berths = new Map<string, Berth & { readonly link: number; readonly between: number[] }>();

  constructor(
    private readonly epochs: Epochs<Chartered>,
    private readonly launchHere: Launch,
    private readonly openSocket: OpenSocket,
  ) {}

  readonly launch: Launch<number> = (executor, links, events): Member<number> => {
    const endsOf = (numbers: ReadonlyMap<number, number>) =>
      new Map([...numbers].map(([other, link]) => [other, this.endOf(executor, other, link)]));
    const member = this.launchHere(executor, endsOf(links), events);
    return proxyMember((method, args) => {
      if (method === 'relink')
        return member.relink(args[0] as number, this.endOf(executor, ...(args as [number, number])));
      if (method !== 'prepare') return invoke(member, method, args);
      // Each process has its own board, and among peers its own settings.
      const { charter, board } = this.epochs.next as Chartered;
      const epoch = { plan: charter.plan, settings: charter.settings, memory: board.memory };
      return member.prepare(epoch, endsOf(args[1] as ReadonlyMap<number, number>));
    });
  };

  /** After a rebalance: closes the links of all other executors, which have nothing on its way. */
  keepOnly(executors: readonly number[]): void {
    for (const [key, berth] of this.berths) {
      if (berth.between.every((executor) => executors.includes(executor))) continue;
      berth.close();
      discardLink(berth.end);
      this.berths.delete(key);
    }
  }

  close(): void {
    for (const berth of this.berths.values()) berth.close();
    this.berths.clear();
  }

  private endOf(executor: number, other: number, link: number): LinkEnd {
    const { epochs, berths } = this;
    const known = berths.get(`${executor} ${other}`);
    if (known?.link === link) return known.end;
    known?.close();
    const { ringBytes } = (epochs.next ?? epochs.current).charter.settings;
    const [here, there] = [executor, other].map((each) => epochs.of(each).charter.plan.executors[each].process);
    const keep = (between: number[], berth: Berth) => {
      berths.set(between.join(' '), { ...berth, link, between });
      return berth.end;
    };
    if (here !== there) return keep([executor, other], this.openSocket(link, there, ringBytes));
    const [end, otherEnd] = createLink(ringBytes);
    keep([other, executor], { end: otherEnd, close() {} });
    return keep([executor, other], { end, close() {} });
  }
}
