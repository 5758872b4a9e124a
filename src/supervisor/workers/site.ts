import type { Launch, Member } from '../../control/crew.js';
import { createLink, type LinkEnd } from '../../link/ring-link.js';
import type { Charter } from '../charter.js';
import { invoke, proxyMember } from '../questions.js';
import type { Sockets } from './sockets.js';

/** What a process holds for one end of a link. */
interface Berth {
  readonly link: number;
  readonly end: LinkEnd;
  close(): void;
}

/**
 * The part of a run that is in one process. The coordinator knows a link only by its number. Here the number becomes
 * a pair of rings if the other executor is in this process too, and a socket if it is not.
 */
export class Site {
  /** By executor and the executor at the other end. A new link between the two replaces the old. */
  private readonly berths = new Map<string, Berth>();

  constructor(
    private readonly charter: Pick<Charter, 'plan' | 'settings'>,
    private readonly sockets: Sockets,
    private readonly launchHere: Launch,
    private readonly onBroken: (link: number, reason: string) => void,
  ) {}

  readonly launch: Launch<number> = (executor, links, events): Member<number> => {
    const ends = new Map([...links].map(([other, link]) => [other, this.endOf(executor, other, link)]));
    const member = this.launchHere(executor, ends, events);
    return proxyMember((method, args) => {
      const [other, link] = args as [number, number];
      return method === 'relink'
        ? member.relink(other, this.endOf(executor, other, link))
        : invoke(member, method, args);
    });
  };

  close(): void {
    for (const berth of this.berths.values()) berth.close();
    this.berths.clear();
  }

  private endOf(executor: number, other: number, link: number): LinkEnd {
    const { plan, settings } = this.charter;
    const key = `${executor} ${other}`;
    const known = this.berths.get(key);
    if (known?.link === link) return known.end;
    known?.close();
    const { worker } = plan.executors[other];
    if (worker === plan.executors[executor].worker) {
      const [end, otherEnd] = createLink(settings.ringBytes);
      this.berths.set(`${other} ${executor}`, { link, end: otherEnd, close() {} });
      this.berths.set(key, { link, end, close() {} });
    } else {
      this.berths.set(key, {
        link,
        ...this.sockets.open(link, worker, settings.ringBytes, (reason) => this.onBroken(link, reason)),
      });
    }
    return (this.berths.get(key) as Berth).end;
  }
}
