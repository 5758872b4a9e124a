/** Keeps back what a new spout task tells the run about itself, for as long as the rebalance could still discard it. */
export class Probation {
  private deferred: (() => void)[] | null = null;

  get isOn(): boolean {
    return this.deferred !== null;
  }

  begin(): void {
    this.deferred = [];
  }

  /** At once, unless it is on. */
  afterwards(action: () => void): void {
    if (this.deferred === null) action();
    else this.deferred.push(action);
  }

  /** The run goes on from where the task has got to. */
  pass(): void {
    const deferred = this.deferred ?? [];
    this.deferred = null;
    for (const action of deferred) action();
  }
}
