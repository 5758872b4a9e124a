import type { Failure, WaterspoutError } from '../base/errors.js';
import { Request } from '../ports/request.js';
import type { Rig } from './rig.js';

/** What has become of the tuples that a test has sent. */
export interface Outcomes<Sent> {
  readonly acked: readonly Sent[];
  readonly failed: readonly { readonly tuple: Sent; readonly failure: Failure }[];
  /** Those with no outcome yet: queued, in a call, held, or waiting for a replay. */
  readonly pending: readonly Sent[];
}

/** Feeds a run's inputs, and keeps the outcomes. */
export class Sender<Sent> {
  private readonly acked: Sent[] = [];
  private readonly failed: { tuple: Sent; failure: Failure }[] = [];
  private readonly pending = new Map<Request, Sent>();

  constructor(private readonly rig: Rig) {}

  /** `address` says which input each goes to, and as what tuple. */
  send(all: readonly Sent[], address: (sent: Sent) => { from: string; tuple: unknown }): Promise<void> {
    return this.rig.runFor(0, () => {
      for (const sent of all) {
        const { from, tuple } = address(sent);
        const request = this.createRequest(sent);
        this.rig.ports.input({ id: from }).submit(tuple, request, true);
        this.pending.set(request, sent);
      }
    });
  }

  /** Gives `harness` the outcomes, each read as a copy. */
  showOn<T extends object>(harness: T): T & Outcomes<Sent> {
    return Object.defineProperties(harness as T & Outcomes<Sent>, {
      acked: { get: () => [...this.acked] },
      failed: { get: () => [...this.failed] },
      pending: { get: () => [...this.pending.values()] },
    });
  }

  private createRequest(tuple: Sent): Request {
    const request: Request = new Request(
      () => {
        this.pending.delete(request);
        this.acked.push(tuple);
      },
      (error) => {
        const { failure } = error as WaterspoutError;
        // Without one, the run has ended first.
        if (failure === undefined) return;
        this.pending.delete(request);
        this.failed.push({ tuple, failure });
      },
    );
    return request;
  }
}
