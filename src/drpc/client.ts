import type { Socket } from 'node:net';

/** One connection, in either protocol, and the answers that it is owed. */
export class Client {
  /** Aborted once it has gone. */
  readonly departure: AbortSignal;
  /** Calls whose answers are not written yet. */
  unanswered = 0;
  private settling: PromiseWithResolvers<void> | null = null;

  constructor(readonly socket: Socket) {
    const departure = new AbortController();
    this.departure = departure.signal;
    socket.on('close', () => {
      departure.abort();
      this.settling?.resolve();
    });
  }

  readonly answered = (): void => {
    if (--this.unanswered === 0) this.settling?.resolve();
  };

  /** Resolves when it is owed nothing, or has gone. */
  async settled(): Promise<void> {
    if (this.unanswered === 0) return;
    this.settling ??= Promise.withResolvers<void>();
    await this.settling.promise;
  }
}
