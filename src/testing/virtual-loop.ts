import { scheduler } from 'node:timers/promises';
import { loadAddon } from '../link/addon.js';
import type { Waiter } from '../link/addon-types.js';
import type { VirtualClock } from './virtual-clock.js';

/** An event loop for any number of executors on one thread: it fires a clock's alarms, and wakes parked waiters. */
export class VirtualLoop {
  /** For each parked waiter, by the real one that watches its rings: how to wake it. */
  private readonly parked = new Map<Waiter, () => void>();

  constructor(readonly clock: VirtualClock) {}

  /** As on a thread, only a waiter that has parked is woken, and only once one of its rings is ready. */
  createWaiter(onWake: () => void): Waiter {
    // The real one is only ever asked whether a ring is ready, so it never calls back.
    const rings = new (loadAddon().Waiter)(() => {});
    const unpark = () => void this.parked.delete(rings);
    return {
      watch: (end) => rings.watch(end),
      unwatch: (end) => rings.unwatch(end),
      spin: () => rings.spin(0),
      tryPark: () => {
        if (!rings.spin(0)) this.parked.set(rings, onWake);
        return this.parked.has(rings);
      },
      unpark,
      keepAlive: (on) => rings.keepAlive(on),
      close() {
        unpark();
        rings.close();
      },
    };
  }

  /** Lets all that the last alarm began come to rest, and returns when the next is due. */
  async rest(): Promise<number> {
    // Every settled promise has its turn before this returns. Unlike `setImmediate`, fake timers leave it alone.
    await scheduler.yield();
    this.wakeReady();
    return this.clock.nextAtMs;
  }

  /** Sets an alarm for each parked waiter that has a ring ready. */
  wakeReady(): void {
    for (const [rings, onWake] of this.parked) {
      if (!rings.spin(0)) continue;
      this.parked.delete(rings);
      this.clock.soon(onWake);
    }
  }
}
