import { isMainThread } from 'node:worker_threads';
import { systemClock } from '../base/clock.js';
import type { WaitStrategy } from '../base/settings.js';
import { loadAddon } from '../link/addon.js';
import type { Waiter } from '../link/addon-types.js';
import { Idler } from '../link/idler.js';

/** Does a bounded amount of work, and says how it went. */
export type Step = () => 'idle' | 'worked' | 'done';

/** On this thread. Where there are several, one's spin would hold up the others. */
let awaitedLoops = 0;

/** Unless it is told to, a thread spins only if it has a core to itself, and the main thread never does. */
export function strategyHere(wait: WaitStrategy, hasCore: boolean): WaitStrategy {
  return wait === 'adaptive' && (isMainThread || !hasCore) ? 'park' : wait;
}

/** Where one writer or reader waits: it takes a step each turn of the event loop, and idles when there is no work. */
export class WaitLoop {
  readonly waiter: Waiter = new (loadAddon().Waiter)(() => this.wake());
  private readonly eager: Idler;
  private readonly patient = new Idler(this.waiter, 'park');
  private job: { readonly step: Step; readonly outcome: PromiseWithResolvers<void> } | null = null;
  private isAwaited = false;
  private isParked = false;
  private justWorked = false;

  constructor(strategy: WaitStrategy) {
    this.eager = new Idler(this.waiter, strategy);
    this.waiter.keepAlive(false);
  }

  /** Runs `step` from the next turn on, until it is done or throws. If it is running already, this joins that run. */
  until(step: Step): Promise<void> {
    this.setAwaited(true);
    return this.start(step);
  }

  /** The same with nobody waiting, so it neither spins nor keeps the thread alive. */
  inBackground(step: Step): void {
    if (this.job === null) this.start(step).catch(() => {});
  }

  /** For news that comes by no ring. The caller is at the bottom of the stack. */
  wake(): void {
    if (this.isParked) this.turn();
  }

  private start(step: Step): Promise<void> {
    if (this.job === null) {
      this.job = { step, outcome: Promise.withResolvers<void>() };
      this.justWorked = true;
      systemClock.soon(this.turn);
    } else if (this.isParked) {
      // The caller may have changed what the step waits for.
      this.isParked = false;
      systemClock.soon(this.turn);
    }
    return this.job.outcome.promise;
  }

  private readonly turn = (): void => {
    const { step, outcome } = this.job as NonNullable<typeof this.job>;
    this.unpark();
    try {
      const progress = this.work(step);
      if (progress !== 'done') return void (this.isParked || systemClock.soon(this.turn));
      outcome.resolve();
    } catch (error) {
      outcome.reject(error);
    }
    this.job = null;
    this.unpark();
    this.setAwaited(false);
  };

  /** After work comes a turn and never a spin, so that what a handler has offered elsewhere is sent first. */
  private work(step: Step): ReturnType<Step> {
    const idler = this.isAwaited ? this.eager : this.patient;
    let progress = step();
    if (progress === 'idle') {
      const hasParked = !idler.spin(this.justWorked, awaitedLoops > 1) && idler.tryPark();
      // Also after parking: a party that left just before had nobody to wake.
      progress = step();
      this.isParked = hasParked && progress === 'idle';
    }
    this.justWorked = progress !== 'idle';
    return progress;
  }

  private unpark(): void {
    this.isParked = false;
    this.eager.unpark();
    this.patient.unpark();
  }

  private setAwaited(isAwaited: boolean): void {
    if (isAwaited === this.isAwaited) return;
    this.isAwaited = isAwaited;
    awaitedLoops += isAwaited ? 1 : -1;
    this.waiter.keepAlive(isAwaited);
  }
}
