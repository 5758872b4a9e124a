/** Keeps a generator a few items ahead of its reader, from the first call of `next`. */
export class ReadAhead<T> {
  private readonly requests: Promise<IteratorResult<T, void>>[] = [];

  constructor(
    private readonly items: AsyncGenerator<T, void>,
    private readonly depth: number,
  ) {}

  next(): Promise<IteratorResult<T, void>> {
    while (this.requests.length <= this.depth) {
      const request = this.items.next();
      // The reader meets a failure when it gets there, and may stop before it does.
      request.catch(() => {});
      this.requests.push(request);
    }
    return this.requests.shift() as Promise<IteratorResult<T, void>>;
  }

  /** Waits for the items that were asked for, so abort the generator's work first. */
  async close(): Promise<void> {
    await this.items.return();
  }
}
