import type { WaitStrategy } from '../base/settings.js';
import type { Waiter } from './addon-types.js';

const BRIEF_SPIN_MICROSECONDS = 60;
/** The event loop gets a turn this often under the 'spin' strategy. */
const LONG_SPIN_MICROSECONDS = 200;
/** After this many spins in vain, only one idle spell in PROBE_EVERY begins with one. */
const MOST_MISSES = 8;
const PROBE_EVERY = 16;

/** The wait strategy: what a thread with nothing to do does about its rings. With no waiter, it must be 'park'. */
export class Idler {
  protected misses = 0;
  private isParked = false;

  constructor(
    private readonly waiter: Waiter | null,
    private readonly strategy: WaitStrategy,
  ) {}

  /** True as soon as a ring is ready. `justWorked` says that the idle spell begins now. */
  spin(justWorked: boolean, awaitsPromises: boolean): boolean {
    if (this.strategy === 'spin') return (this.waiter as Waiter).spin(awaitsPromises ? 0 : LONG_SPIN_MICROSECONDS);
    // What settles a promise comes through the event loop, which a spin would hold up.
    if (this.strategy === 'park' || !justWorked || awaitsPromises) return false;
    if (!this.isWorthTrying() || !(this.waiter as Waiter).spin(BRIEF_SPIN_MICROSECONDS)) return false;
    this.misses = 0;
    return true;
  }

  /** True if the thread can return to its event loop, sure to be woken. */
  tryPark(): boolean {
    if (this.waiter === null) return true;
    this.isParked = this.strategy !== 'spin' && this.waiter.tryPark();
    return this.isParked;
  }

  unpark(): void {
    if (this.isParked) this.waiter?.unpark();
    this.isParked = false;
  }

  /** Counts a miss, which a wait that succeeds takes back. */
  protected isWorthTrying(): boolean {
    return this.misses++ < MOST_MISSES || this.misses % PROBE_EVERY === 0;
  }
}
