import type { Ticket } from './request.js';

const watches = new WeakMap<AbortSignal, AbortWatch>();

/** The requests that share a signal. They have one listener between them, since Node prints a warning at eleven. */
export class AbortWatch {
  private readonly requests = new Set<Ticket>();

  private constructor(private readonly signal: AbortSignal) {
    watches.set(signal, this);
  }

  static of(signal: AbortSignal): AbortWatch {
    return watches.get(signal) ?? new AbortWatch(signal);
  }

  add(request: Ticket): void {
    if (this.requests.size === 0) this.signal.addEventListener('abort', this.onAbort);
    this.requests.add(request);
  }

  remove(request: Ticket): void {
    this.requests.delete(request);
    if (this.requests.size === 0) this.signal.removeEventListener('abort', this.onAbort);
  }

  private readonly onAbort = (): void => {
    for (const request of this.requests) request.reject(this.signal.reason);
  };
}
