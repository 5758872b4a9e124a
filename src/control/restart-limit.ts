const FIRST_BACKOFF_MS = 10;
const LONGEST_BACKOFF_MS = 2000;
const MOST_IN_A_ROW = 10;
const MOST_IN_WINDOW = 60;
const WINDOW_MS = 60_000;

/** How long one executor waits before each restart, and when it has had too many. */
export class RestartLimit {
  private inARow = 0;
  private recent: number[] = [];

  /** Returns the backoff, or why there will be no restart. The last argument tells of the life that is now over. */
  afterDeath(now: number, { hasOpened, hasAcked }: { hasOpened: boolean; hasAcked: boolean }): number | string {
    this.recent = [...this.recent.filter((at) => now - at < WINDOW_MS), now];
    // A long life counts as progress, since it may have had nothing to ack. One that was all spent opening does not.
    this.inARow = hasAcked || (hasOpened && this.recent.length === 1) ? 1 : this.inARow + 1;
    if (this.inARow > MOST_IN_A_ROW) return `it was restarted ${MOST_IN_A_ROW} times in a row and acked nothing`;
    if (this.recent.length > MOST_IN_WINDOW) return `it was restarted ${MOST_IN_WINDOW} times within a minute`;
    return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (this.inARow - 1));
  }
}
