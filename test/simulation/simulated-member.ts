import type { Member, MemberEvents } from '../../src/control/crew.js';
import { LocalMember } from '../../src/control/local-member.js';
import type { LinkEnd } from '../../src/link/ring-link.js';
import type { Thread } from './thread.js';
import type { World } from './world.js';

/** One life of an executor on a simulated thread. As with a real one, orders and answers travel as messages. */
export class SimulatedMember implements Member {
  readonly open = this.remote('open');
  readonly setActive = this.remote('setActive');
  readonly settle = this.remote('settle');
  readonly tick = this.remote('tick');
  readonly finish = this.remote('finish');
  readonly relink = this.remote('relink');
  readonly failLost = this.remote('failLost');
  readonly survey = this.remote('survey');
  readonly prepare = this.remote('prepare');
  readonly change = this.remote('change');
  readonly close = this.remote('close');
  readonly thread: Thread;
  private readonly agent: LocalMember;
  private readonly toThread;
  private readonly toHost;
  /** What the engine has asked of its clock and not had yet, each with the time that it asked for. */
  private readonly wakeUps = new Set<{ atMs: number }>();

  constructor(
    private readonly world: World,
    private readonly executor: number,
    ends: ReadonlyMap<number, LinkEnd>,
    private readonly events: MemberEvents,
  ) {
    const thread = world.createThread();
    this.thread = thread;
    this.toThread = thread.createPort();
    this.toHost = world.host.createPort();
    this.agent = new LocalMember(world.crew.epochs.of(executor), executor, ends, {
      clock: {
        now: () => thread.now(),
        wallMs: () => thread.wallMs(),
        after: (delayMs, action) => this.expect(delayMs, action, (wake) => thread.after(delayMs, wake)),
        soon: (action) => void this.expect(-Infinity, action, (wake) => thread.soon(wake)),
      },
      random: world.dice.split().random,
      createWaiter: (onWake) => world.loop.createWaiter(() => thread.soon(onWake)),
      report: (report) => this.toHost(() => events.report(report)),
    });
  }

  /**
   * It has work, and nothing is set to wake it in time. Some unrelated timer would usually hide that.
   * A timer is set in whole milliseconds, so it may be one late.
   */
  checkMissedWakeUp(): boolean {
    if (!this.thread.hasRun) return false;
    this.thread.hasRun = false;
    const { executor, loop } = this.agent;
    if (loop.isStopped || loop.isSuspended) return false;
    const { connections, staged } = executor.post;
    const couldSend =
      connections.some(({ peer }) => peer.words > 0) || staged.some((lane) => !lane.isEmpty && lane.window.isOpen);
    const dueAt = couldSend ? 0 : executor.dueAt;
    for (const { atMs } of this.wakeUps) if (atMs <= dueAt + 1) return false;
    return dueAt < Infinity;
  }

  /** It ends between two turns. What it has published or posted still arrives, and all else is lost. */
  kill(): void {
    if (this.thread.isDead) return;
    this.thread.wasKilled = true;
    this.end();
    this.toHost(() => this.events.died({ message: 'The simulation killed a thread' }));
  }

  async dismiss(): Promise<void> {
    this.end();
  }

  private end(): void {
    this.thread.isDead = true;
    this.agent.stop();
  }

  private expect(delayMs: number, action: () => void, schedule): () => void {
    const wakeUp = { atMs: this.thread.now() + delayMs };
    this.wakeUps.add(wakeUp);
    const cancel = schedule(() => {
      this.wakeUps.delete(wakeUp);
      action();
    });
    return () => {
      this.wakeUps.delete(wakeUp);
      cancel();
    };
  }

  private remote(method: string) {
    return (...args) =>
      new Promise<never>((resolve, reject) => {
        const announce = () => this.world.onOrder(method === 'change' ? args[0] : method, this.executor);
        const answer = (settle) => (result) => {
          if (this.thread.isDead) return;
          announce();
          this.toHost(() => settle(result));
        };
        announce();
        this.toThread(() => {
          announce();
          this.world.commanded = this.thread;
          this.agent[method](...args).then(answer(resolve), answer(reject));
        });
      });
  }
}
