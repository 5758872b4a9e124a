/** The promise of `out.ready()`. */
export class Room {
  private waiting: PromiseWithResolvers<void> | null = null;

  constructor(readonly isFull: () => boolean) {}

  /** Someone is waiting, and need not. */
  get isOwed(): boolean {
    return this.waiting !== null && !this.isFull();
  }

  wait(): Promise<void> {
    if (!this.isFull()) return Promise.resolve();
    this.waiting ??= Promise.withResolvers<void>();
    return this.waiting.promise;
  }

  release(): void {
    this.waiting?.resolve();
    this.waiting = null;
  }
}
