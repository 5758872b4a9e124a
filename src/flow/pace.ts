/** How long a task should run between two readings of the clock. */
const STRIDE_MS = 0.05;
const LONGEST_STRIDE = 256;
const SLOW_CALL_MS = 0.25;
/** A task that was slow is taken to be so for this many strides, since many are slow only every few calls. */
const SUSPECT_STRIDES = 8;

/** Learns how many calls a task can make between readings of the clock, which cost as much as several tuples. */
export class Pace {
  stride = 1;
  private suspectFor = 0;

  /** Its next call may hold up the thread for long. */
  get isSlow(): boolean {
    return this.suspectFor > 0;
  }

  record(calls: number, elapsedMs: number): void {
    const callMs = elapsedMs / Math.max(1, calls);
    if (callMs >= SLOW_CALL_MS) this.suspectFor = SUSPECT_STRIDES;
    else if (this.suspectFor > 0) this.suspectFor--;
    const most = this.isSlow ? 1 : Math.min(LONGEST_STRIDE, calls < this.stride ? this.stride : this.stride * 2);
    this.stride = Math.max(1, Math.min(most, Math.floor(STRIDE_MS / callMs)));
  }
}
