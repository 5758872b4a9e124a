import { type Deferred, deferred } from '../../base/promises.js';

/** Wakes those who wait for something to change. They must look again at what it was. */
export class Bell {
  private waiting: Deferred<void> | null = null;

  wait(): Promise<void> {
    this.waiting ??= deferred();
    return this.waiting.promise;
  }

  ring(): void {
    this.waiting?.resolve();
    this.waiting = null;
  }
}
