/** Wakes those who wait for something to change. They must look again at what it was. */
export class Bell {
  private waiting: PromiseWithResolvers<void> | null = null;

  wait(): Promise<void> {
    this.waiting ??= Promise.withResolvers<void>();
    return this.waiting.promise;
  }

  ring(): void {
    this.waiting?.resolve();
    this.waiting = null;
  }
}
