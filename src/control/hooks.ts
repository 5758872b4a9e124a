import { type Failure, WaterspoutError } from '../base/errors.js';
import { messageOf } from '../base/preview.js';
import { isThenable } from '../base/promises.js';
import type { Logger } from '../base/settings.js';

/** The host's own callbacks. */
export interface Hooks {
  readonly logger: Logger;
  readonly onFailure: ((failure: Failure) => void) | null;
}

/** Calls them. One that throws or rejects fails the run. */
export class HookCalls {
  private readonly pending = new Set<Promise<unknown>>();

  constructor(private readonly fail: (error: unknown) => void) {}

  call(name: string, hook: () => unknown): void {
    const fail = (cause: unknown) =>
      this.fail(new WaterspoutError('FATAL', `${name} threw: ${messageOf(cause)}`, { cause }));
    try {
      const result = hook();
      if (!isThenable(result)) return;
      const pending: Promise<unknown> = Promise.resolve(result)
        .catch(fail)
        .then(() => this.pending.delete(pending));
      this.pending.add(pending);
    } catch (cause) {
      fail(cause);
    }
  }

  /** A run is not over while one of them could still fail it. */
  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }
}
